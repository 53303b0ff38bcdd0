// The constrained system of one load case, and the solution that the solvers improve in turn.
#pragma once

#include "solver/equilibrium.h"
#include "solver/system/constraints.h"
#include "solver/system/stiffness.h"
#include "sparse/refinement.h"

typedef struct {
    const fs_model *model;
    fs_stiffness stiffness;
    fs_constraints constraints;
    double *diagonal; // constrained blocks
    fs_system equations;

    // Displacements are in this unit, a power of two, so that no square leaves the range of double.
    double unit;
    double *load;
    fs_refinement refinement;
} fs_static_system;

// The system stays at its address. Its solution starts as the prescribed displacements.
fs_status fs_static_system_create(fs_pool *pool, const fs_model *model, fs_static_system *system,
                                  fs_error *error);

fs_status fs_static_system_refine(fs_static_system *system, const fs_corrector *corrector,
                                  fs_error *error);

// Copies the solution out, in the model's units.
fs_status fs_static_system_extract(const fs_static_system *system, fs_equilibrium *equilibrium,
                                   fs_error *error);
