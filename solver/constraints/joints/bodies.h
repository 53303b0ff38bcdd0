// The bodies as users know them: CAD solids, volume groups, regions of one material, or else the
// connected components of the mesh.
#pragma once

#include "solver/model/joints.h"

// The model needs its materials.
fs_status fs_find_named_bodies(fs_pool *pool, const fs_model *model, fs_named_bodies *bodies,
                               fs_error *error);

// Gives names that occur more than once a number each: "bolts (1)", "bolts (2)". `stride` is the
// distance between them in bytes.
fs_status fs_number_equal_names(fs_pool *pool, const char **names, fs_index count, size_t stride,
                                fs_error *error);
