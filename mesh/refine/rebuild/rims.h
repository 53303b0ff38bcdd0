// The chains of edges at which a surface or a group of faces ends.
#pragma once

#include "mesh/refine/rebuild/hull.h"

typedef struct {
    const fs_mesh *mesh;
    bool *is_rim;         // for each edge of the mesh
    fs_lists corner_ends; // for each corner: its edges among `ends`
    fs_index (*ends)[2];  // of each edge on a rim
} fs_rims;

fs_status fs_find_rims(fs_pool *pool, const fs_hull *hull, fs_rims *rims, fs_error *error);

// From the middle of the chord a-b to that of its arc, if the rim goes on beyond the edge as a
// smooth curve. That is exact on circles and lines. Returns whether it does.
bool fs_find_rim_bulge(const fs_rims *rims, fs_index a, fs_index b, fs_vector3 *bulge);
