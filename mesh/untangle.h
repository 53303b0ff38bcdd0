// Mends 10-node tetrahedra that their curved edges have folded, or nearly so.
#pragma once

#include "mesh/mesh.h"

// Moves the nodes inside the solid until each element's Jacobian is well above zero. Where that
// fails, an element's nodes retreat towards positions at which it is known to be sound.
//
// The mesh needs only its nodes and right-handed elements.
fs_status fs_untangle(fs_mesh *mesh, const bool is_on_surface[], const fs_vector3 sound[],
                      fs_error *error);

// Whether some element's Jacobian is not positive at a Gauss point.
bool fs_has_folds(const fs_mesh *mesh);
