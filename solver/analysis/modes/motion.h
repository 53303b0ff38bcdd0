// Where a mode, or any other motion of the mesh's nodes, is largest.
#pragma once

#include "solver/results/results.h"

static inline fs_vector3 fs_place_of_largest(const fs_mesh *mesh, const fs_vector3 motion[])
{
    return mesh->positions[fs_furthest_node(mesh, motion)];
}

static inline double fs_largest_displacement(const fs_mesh *mesh, const fs_vector3 motion[])
{
    return fs_length(motion[fs_furthest_node(mesh, motion)]);
}
