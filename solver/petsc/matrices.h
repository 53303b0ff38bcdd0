// The ranks' shares of an assembled level, summed into PETSc's matrices.
#pragma once

#include "solver/petsc/ranks.h"

#include <petscmat.h>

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

// Held directions, where the sum is zero, get a stiffness of their own. -mat_type overrules `type`.
PetscErrorCode fs_sum_matrix(const fs_blocks *share, const fs_node_division *nodes, MatType type,
                             Mat *matrix);

static inline PetscErrorCode fs_stores_triangle(Mat matrix, PetscBool *answer)
{
    return PetscObjectTypeCompareAny((PetscObject)matrix, answer, MATSEQSBAIJ, MATMPISBAIJ, "");
}

// The blocks of the diagonal alone.
PetscErrorCode fs_sum_diagonal(const fs_node_division *nodes, Mat *diagonal);

// From a matrix that every rank has whole. It takes nothing from held directions.
PetscErrorCode fs_divide_interpolation(const fs_blocks *whole, const fs_node_division *fine,
                                       const fs_node_division *coarse, Mat *interpolation);

// Between the own nodes of a whole vector and PETSc's.
PetscErrorCode fs_take_own_entries(const fs_node_division *nodes, const double *whole, Vec own);
PetscErrorCode fs_give_own_entries(const fs_node_division *nodes, Vec own, double *whole);

// Sets the near null space from the assembly's vectors, after an interpolation if there is one.
PetscErrorCode fs_attach_rigid_modes(const fs_assembly *assembly, const fs_node_division *coarse,
                                     Mat interpolation, Mat matrix);
