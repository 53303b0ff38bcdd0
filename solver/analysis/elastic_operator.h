// The operator of elasticity: T' (K + springs) T, never assembled.
#pragma once

#include "solver/constraints/turned_step.h"
#include "solver/fem/field_operator.h"
#include "solver/fem/field_solver.h"
#include "solver/fem/memory_need.h"

typedef struct {
    fs_field_operator field;
    fs_step step; // a copy, with constrained nodes of its own
    fs_turned_step turned;
} fs_elastic_operator;

// Makes the solver's set-up serve the model, keeping the one that is there if it does.
fs_status fs_set_up_elasticity(fs_solver *solver, const fs_step *step, fs_error *error);

// Replaces the set-up by one for the step's base. If `is_stored`, the terms that it has hold that
// tangent already, and the constraints are the same; the multigrid levels then only take new
// values.
fs_status fs_renew_elasticity(fs_solver *solver, const fs_step *step, bool is_stored,
                              fs_error *error);

// Whether their tangent is their stiffness at rest, in every state.
bool fs_has_linear_elements(const fs_model *model, const fs_deformation *deformation);

// The terms of a set-up for that base, whose data may be replaced; or else NULL.
fs_terms *fs_tangent_terms_of(const fs_solver *solver, const fs_step *base);

// y = (K + springs) x
void fs_multiply_elasticity(const fs_solver *solver, const fs_vector3 x[], fs_vector3 y[]);

// After a set-up.
static inline const fs_elastic_operator *fs_elastic_operator_of(const fs_solver *solver)
{
    return solver->matrix.context;
}

// Whether two load cases have the same operator.
bool fs_share_operator(const fs_step *one, const fs_step *other);

// For numbers outside the range of double.
fs_status fs_reject_magnitudes(const fs_model *model, fs_error *error);
