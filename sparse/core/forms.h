// The forms in which the solvers need a matrix, be it stored or an operator.
#pragma once

#include "sparse/core/matrix.h"
#include "sparse/krylov/refinement.h"
#include "sparse/multigrid/aggregation.h"

// What the solver's costs are predicted from. A node is a row of blocks.
typedef struct {
    fs_index node_count, corner_count; // equal if the matrix has no coarse level of its own
    int unknowns_per_node;
    double assembled_entries; // at most
} fs_operator_size;

// The matrix's own coarse level: a mesh's corners, say, with linear elements.
typedef struct {
    fs_block_matrix interpolation; // to all nodes; unset if the level is the matrix itself
    fs_block_matrix matrix;        // constrained
    fs_near_null_space near_null_space;
    fs_block_matrix second_interpolation; // from a level below; unset if there is none
    fs_near_null_space second_near_null_space;
} fs_coarse_level;

// T' A T, scaled so that its entries suit float. Unless its equations are general, it is symmetric
// and positive definite in the unknowns that are free. An implementation's own state starts with
// this, and stays at its address.
typedef struct fs_forms fs_forms;
struct fs_forms {
    fs_system equations;
    double *diagonal;     // blocks; with links, an upper bound that serves a smoother as well
    size_t body_unknowns; // those after them only follow or lead others, and are never blamed

    // The matrix may leave rubbish in held unknowns, which every solver ignores.
    fs_status (*in_float)(fs_pool *pool, const fs_forms *a, fs_matrix **matrix, fs_error *error);
    fs_status (*on_corners)(fs_pool *pool, const fs_forms *a, fs_coarse_level *level,
                            fs_error *error);
    fs_status (*assemble)(fs_pool *pool, const fs_forms *a, fs_block_matrix *matrix,
                          fs_error *error);
};
