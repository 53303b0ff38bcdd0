// How something rigid turns as the nodes move.
#pragma once

#include "solver/model/model.h"

// rotation = sum of weight * u[node] / length
typedef struct {
    fs_index count;
    const fs_index *nodes;
    const double *weights; // a 3 x 3 block for each node, row by row
    double length;
} fs_turning;

// Each of these is NULL if the pool fails. This one keeps the pointers, not copies.
const fs_turning *fs_keep_turning(fs_pool *pool, fs_turning turning);

// That of a reference point, given by the node of its rotation.
const fs_turning *fs_turning_of_point(fs_pool *pool, const fs_model *model, fs_index node);

// That of the straight line between two nodes that lie apart.
const fs_turning *fs_turning_of_line(fs_pool *pool, const fs_model *model, fs_index first,
                                     fs_index second);

// That of the plane through three nodes.
const fs_turning *fs_turning_of_plane(fs_pool *pool, const fs_model *model,
                                      const fs_index nodes[3]);

// The one that fs_distributed_displacement takes.
const fs_turning *fs_turning_of_distribution(fs_pool *pool, const fs_model *model,
                                             const fs_load_distribution *distribution);
