// Interpolation from the corners to all nodes, with one weight for each pair, ignoring constraints.
#pragma once

#include "solver/model/model.h"

// The corner level's nodes are the corners, then the reference points' nodes. There a rotation node
// holds its point's displacement plus its own, so that a translation is the same on every node.
static inline fs_index fs_corner_level_count(const fs_model *model)
{
    return model->mesh->corner_count + 2 * model->reference_count;
}

// A mid-edge node marked `follows_ends` is their mean, even on a curved edge.
fs_status fs_interpolate_from_corners(fs_pool *pool, const fs_model *model,
                                      const bool *follows_ends, fs_block_matrix *interpolation,
                                      fs_error *error);
