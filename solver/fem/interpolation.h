// Interpolation from the coarse level's nodes to all nodes, with one weight for each pair. It takes
// no account of constraints.
#pragma once

#include "solver/fem/stencil.h"

// The coarse level's nodes are the kept corners, then the reference points' nodes. There a rotation
// node holds its point's displacement plus its own, so that a translation is the same on every
// node.
typedef struct {
    fs_block_matrix weights;
    fs_index *coarse_numbers; // of each node, or -1
    fs_index *nodes;          // of each coarse one
    bool *is_stretched;       // as in fs_coarse_nodes; NULL if no element is coarsened
    // For each of the mesh's types: its basis at Gauss points of its shape's linear element.
    fs_quadrature rules[FS_SOLID_TYPE_COUNT];
} fs_interpolation;

// A node that is marked `is_special` is kept if it is a corner. On an edge it is the mean of the
// ends, even if the edge is curved.
fs_status fs_interpolation_create(fs_pool *pool, const fs_terms *terms, const bool *is_special,
                                  fs_interpolation *p, fs_error *error);

// The same step again, for a mesh whose first level has kept all its corners. That level's nodes
// take the place of all nodes. Only the first three members are set.
fs_status fs_second_interpolation_create(fs_pool *pool, const fs_terms *terms,
                                         const bool *is_special, fs_interpolation *p,
                                         fs_error *error);

// Along a long edge nothing is coarsened, and an element would lock in bending without its own
// modes.
static inline bool fs_needs_own_modes(const fs_interpolation *p, fs_index element)
{
    return p->is_stretched && p->is_stretched[element];
}
