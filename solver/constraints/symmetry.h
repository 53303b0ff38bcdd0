// Finding the planes of symmetry that the supports describe.
#pragma once

#include "solver/model/mirrors.h"

// Whether the description has symmetry supports that the model does not know.
bool fs_has_new_mirrors(const fs_description *description, const fs_model *model);

// Sets model->symmetry from the supports of that kind. Couplings are then made anew, since those
// that a mirror cuts continue beyond it.
fs_status fs_find_symmetry(const fs_description *description, fs_model *model,
                           fs_warnings *warnings, fs_error *error);

bool fs_is_square_to_mirrors(const fs_symmetry *symmetry, fs_vector3 normal);

// The plane must be square to the others.
void fs_add_mirror(fs_symmetry *symmetry, fs_symmetry_plane plane);
