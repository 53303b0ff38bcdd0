// A caller's matrix in double as an operator.
#pragma once

#include "sparse/core/forms.h"
#include "sparse/core/scaling.h"

typedef struct {
    fs_forms base;
    fs_block_matrix scalars; // scaled
    fs_scaling scaling;
    int block_size;
    fs_near_null_space near_null_space;
    double column_unit; // the largest of the columns' factors
    double *roots;      // of the norms of the scaled rows
} fs_stored_operator;

// The options are complete and valid. The operator is then made one of the two kinds below.
fs_status fs_stored_operator_create(fs_pool *pool, const fs_csr *matrix,
                                    const fs_solver_options *options, fs_stored_operator *a,
                                    fs_error *error);

// General, or else symmetric and positive definite.
fs_status fs_stored_operator_take_as(fs_pool *pool, fs_stored_operator *a, bool general,
                                     fs_error *error);

// Whether multigrid on the symmetric part is likely to beat Jacobi.
bool fs_suits_multigrid(const fs_stored_operator *a);
