// The operator of elasticity: T' (K + springs) T, never assembled.
#pragma once

#include "solver/fem/conditions.h"
#include "solver/fem/constraints.h"
#include "solver/fem/field_solver.h"
#include "solver/fem/stiffness.h"

typedef struct {
    fs_model model; // a copy, with held nodes of its own
    fs_model_share share;
    fs_stiffness stiffness; // of that share
    fs_pool assembly;

    fs_rank rank;
    fs_long_relations conditions;
    fs_block_matrix beds; // under those
    double bed_share;
} fs_elastic_operator;

// Makes the solver's set-up serve the model, keeping the one that is there if it does.
fs_status fs_set_up_elasticity(fs_solver *solver, const fs_model *model, fs_error *error);

// After that.
static inline const fs_elastic_operator *fs_elastic_operator_of(const fs_solver *solver)
{
    return solver->matrix.context;
}

// Scaled like the stiffness.
fs_status fs_assemble_constrained(fs_pool *pool, const fs_stiffness *stiffness,
                                  fs_block_matrix *matrix, fs_error *error);

// Whether two load cases have the same operator.
bool fs_share_operator(const fs_model *one, const fs_model *other);

// How many load cases are best solved together on this mesh: FS_COLUMNS, or 1 where that would
// take too much memory.
int fs_columns_for(const fs_mesh *mesh);

// For numbers outside the range of double.
fs_status fs_reject_magnitudes(const fs_model *model, fs_error *error);
