// The ranks' shares of an assembled level, summed into PETSc's matrices.
#pragma once

#include "app/petsc/nodes.h"

#include <petscmat.h>

// Constrained directions, where the sum is zero, get a stiffness of their own. -mat_type overrules
// `type`.
PetscErrorCode fs_sum_matrix(const fs_blocks *share, const fs_node_division *nodes, MatType type,
                             Mat *matrix);

static inline PetscErrorCode fs_stores_triangle(Mat matrix, PetscBool *answer)
{
    return PetscObjectTypeCompareAny((PetscObject)matrix, answer, MATSEQSBAIJ, MATMPISBAIJ, "");
}

// The blocks of the diagonal alone.
PetscErrorCode fs_sum_diagonal(const fs_node_division *nodes, Mat *diagonal);

// From a matrix that every rank has whole. It takes nothing from constrained directions.
PetscErrorCode fs_divide_interpolation(const fs_blocks *whole, const fs_node_division *fine,
                                       const fs_node_division *coarse, Mat *interpolation);
