// Which faces the bolts press together.
#pragma once

#include "solver/constraints/joints/joints.h"

// Sets each facet's `bolt`, and each joint's `is_bolted`.
fs_status fs_find_clamped_faces(fs_model *model, fs_error *error);

typedef struct {
    fs_index body;
    fs_vector3 centre, axis;
    double radius, ends[2]; // along the axis, from the centre
} fs_shank;

// Those of its body's box. They must be zero before.
void fs_find_shank_ends(const fs_model *model, fs_shank *bolt);

bool fs_shank_clamps(const fs_shank *bolt, const fs_joint *joint);
