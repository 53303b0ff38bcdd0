// The scene of a load case: its materials, supports, ties and loads.
#pragma once

#include "solver/model/description.h"
#include "view/scene.h"

// Cones and arrows come from the model's constrained directions and nodal forces, so they show what
// the solver is given rather than what the input meant.
fs_status fs_show_conditions(fs_scene *scene, const fs_description *description,
                             const fs_step *step, fs_error *error);
