// Which rank has which rows in PETSc.
#pragma once

#include "app/petsc/ranks.h"

#include <petscvec.h>

// A node belongs to the first rank whose share has stiffness there. PETSc numbers the nodes rank by
// rank.
typedef struct {
    int width;
    fs_index node_count;
    int *owners;
    fs_index *places; // each node's number in PETSc
    fs_index *starts; // each rank's first, and the end
    double *diagonal; // the summed blocks
    bool *is_touched; // by the own share
    fs_index own_count, *own_nodes;
} fs_node_division;

// `own_nodes` goes into the second pool.
PetscErrorCode fs_divide_nodes(fs_pool *scratch, fs_pool *pool, const fs_blocks *share,
                               fs_node_division *nodes);

// Between the own nodes of a whole vector and PETSc's.
PetscErrorCode fs_take_own_entries(const fs_node_division *nodes, const double *whole, Vec own);
PetscErrorCode fs_give_own_entries(const fs_node_division *nodes, Vec own, double *whole);

static inline const double *fs_block_at(const fs_blocks *matrix, fs_index position)
{
    return matrix->csr.values + (size_t)position * matrix->size * matrix->size;
}

static inline double *fs_summed_diagonal(const fs_node_division *nodes, fs_index node)
{
    return nodes->diagonal + (size_t)node * nodes->width * nodes->width;
}

static inline double fs_trace(int width, const double *block)
{
    double trace = 0;
    for (int c = 0; c < width; c++)
        trace += block[c * width + c];
    return trace;
}
