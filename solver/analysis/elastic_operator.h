// The operator of elasticity: T' (K + springs) T, never assembled.
#pragma once

#include "solver/fem/field_operator.h"
#include "solver/fem/field_solver.h"
#include "solver/fem/memory_need.h"

typedef struct {
    fs_field_operator field;
    fs_step step; // a copy, with constrained nodes of its own
} fs_elastic_operator;

// Makes the solver's set-up serve the model, keeping the one that is there if it does.
fs_status fs_set_up_elasticity(fs_solver *solver, const fs_step *step, fs_error *error);

// After that.
static inline const fs_elastic_operator *fs_elastic_operator_of(const fs_solver *solver)
{
    return solver->matrix.context;
}

// Whether two load cases have the same operator.
bool fs_share_operator(const fs_step *one, const fs_step *other);

// For numbers outside the range of double.
fs_status fs_reject_magnitudes(const fs_model *model, fs_error *error);
