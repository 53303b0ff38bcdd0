// Which faces the bolts press together.
#pragma once

#include "solver/constraints/joints/joints.h"

// Sets each facet's `bolt`, and each joint's `is_bolted`.
fs_status fs_find_clamped_faces(fs_model *model, fs_error *error);
