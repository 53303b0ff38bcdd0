// Mends the slivers that bisection leaves, which would double the solver's iterations.
#pragma once

#include "mesh/mesh.h"

// Moves corners inside the solid, and leaves the mid-edge nodes to the caller. The mesh needs only
// its nodes, corners first, and right-handed 10-node tetrahedra. The stretches are as in sizes.h.
fs_status fs_smooth_slivers(fs_mesh *mesh, const bool is_on_surface[], const fs_vector3 stretches[], fs_error *error);
