// Cuts 10-node tetrahedra in half, again and again, until no edge is longer than its ends allow.
#pragma once

#include "mesh/mesh.h"

typedef struct {
    const fs_mesh *mesh;         // prepared
    const double *sizes;         // for each corner: the longest edge that may end there; or NULL
    const bool *must_part;       // for each edge, whatever its length; or NULL
    const fs_vector3 *stretches; // for each corner, or NULL; see sizes.h
} fs_bisection;

int64_t fs_count_bisected_elements(const fs_bisection *plan);

// Fills in the nodes and elements of a zeroed mesh, with their ids and their ancestry. Each element
// is exactly a part of its parent. Corners come first, and `edge_ends` is set. Every node keeps its
// id, and so does the first part of each element. `stretches` is NULL, or gets those at its
// corners, from its pool.
fs_status fs_bisect(const fs_bisection *plan, fs_mesh *fine, fs_vector3 **stretches,
                    fs_error *error);
