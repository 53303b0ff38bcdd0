// Stiffness that joins no node to another.
#pragma once

#include "base/blocks.h"
#include "base/lists.h"
#include "base/numeric/block_matrix.h"
#include "base/numeric/symmetric.h"
#include "mesh/read/growing.h"

typedef struct {
    fs_index node;
    fs_vector3 rows[3];
} fs_node_block;

// Starts zeroed but for the pool. The blocks of one node add up.
typedef struct {
    fs_pool *pool;
    FS_GROWING(fs_node_block) blocks;
} fs_node_stiffness;

static inline fs_status fs_add_node_block(fs_node_stiffness *stiffness, fs_index node,
                                          double factor, const fs_vector3 rows[3], fs_error *error)
{
    FS_APPEND(stiffness->pool, error, stiffness->blocks,
              (fs_node_block){node,
                              {fs_scale(factor, rows[0]), fs_scale(factor, rows[1]),
                               fs_scale(factor, rows[2])}});
    return FS_OK;
}

static inline void fs_add_node_forces(const fs_node_stiffness *stiffness,
                                      const fs_vector3 displacements[], fs_vector3 forces[])
{
    for (size_t i = 0; i < stiffness->blocks.count; i++) {
        const fs_node_block *block = &stiffness->blocks.items[i];
        forces[block->node] =
            fs_add(forces[block->node], fs_rows_times(block->rows, displacements[block->node]));
    }
}

// Into a matrix that has those diagonal blocks.
static inline void fs_assemble_node_stiffness(const fs_node_stiffness *stiffness, double factor,
                                              fs_block_matrix *matrix)
{
    for (size_t k = 0; k < stiffness->blocks.count; k++) {
        const fs_node_block *own = &stiffness->blocks.items[k];
        double *block = fs_block(matrix, fs_block_position(&matrix->pattern, own->node, own->node));
        for (int i = 0; i < 3; i++)
            fs_block_add_outer(block, fs_scale(factor, fs_axis(i)), own->rows[i]);
    }
}
