// Mends the slivers that bisection leaves, which would double the solver's iterations.
#pragma once

#include "mesh/mesh.h"

// Moves corners inside the solid, and leaves the mid-edge nodes to the caller. The mesh needs only
// its nodes, corners first, and right-handed 10-node tetrahedra. The stretches are as in sizes.h.
// Only elements at edges whose nodes have ids above `last_old_id` are looked at.
fs_status fs_smooth_slivers(fs_mesh *mesh, const bool is_on_surface[], const fs_vector3 stretches[],
                            int64_t last_old_id, fs_error *error);
