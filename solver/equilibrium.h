// Solves K u = f under the model's constraints.
#pragma once

#include "solver/backend.h"
#include "solver/model.h"
#include "solver/progress.h"

typedef enum { FS_SOLVER_AUTO, FS_SOLVER_ITERATIVE, FS_SOLVER_DIRECT } fs_solver_choice;

typedef struct {
    fs_vector3 *displacements;
    fs_vector3 *internal_forces; // K u; less the load, it is the reaction at held nodes
    double strain_energy;
    int iterations;      // of conjugate gradients, in all
    double solver_error; // estimated, relative: the larger of displacement and energy norm
    const char *backend; // "gl" or "cpu"
    const char *device;
    size_t gpu_bytes;
    const char *solver; // "iterative" or "direct"
} fs_equilibrium;

// The model must be free of mechanisms. FS_NO_ANSWER if the tolerance is not reached.
fs_status fs_solve_equilibrium(fs_pool *pool, const fs_model *model, fs_solver_choice choice,
                               fs_backend *backend, fs_progress *progress,
                               fs_equilibrium *equilibrium, fs_warnings *warnings, fs_error *error);
