// The operator that the solvers see: T' (K + springs) T, never assembled.
#pragma once

#include "solver/system/constraints.h"
#include "solver/system/stiffness.h"
#include "sparse/refinement.h"

// Stays at its address. All of it is scaled like the stiffness.
typedef struct {
    fs_stiffness stiffness;
    fs_constraints constraints;
    fs_block_matrix transposed_links;
    double *diagonal; // blocks; with links, an upper bound that serves a smoother as well
    double *work;
    fs_system equations;
} fs_operator;

fs_status fs_operator_create(fs_pool *pool, const fs_model *model, fs_operator *created,
                             fs_error *error);

// It leaves rubbish in held directions, which every solver ignores.
fs_status fs_operator_in_float(fs_pool *pool, const fs_operator *source, fs_matrix **matrix,
                               fs_error *error);

fs_status fs_operator_assemble(fs_pool *pool, const fs_operator *source, fs_block_matrix *matrix,
                               fs_error *error);

// For numbers outside the range of double.
fs_status fs_reject_magnitudes(const fs_model *model, fs_error *error);
