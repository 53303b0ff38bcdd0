// What the load cases of one model share: the operator, and the hierarchy or factor of the method
// in use. It starts with the method that is predicted to be cheapest, and moves on to a more robust
// one when that proves slow or stalls.
#pragma once

#include "solver/system/strategy.h"
#include "solver/system/system.h"
#include "sparse/iterative.h"

typedef struct fs_setup {
    fs_pool pool;
    const fs_solver *solver;
    fs_model model; // a copy, with held nodes of its own
    fs_operator matrix;

    fs_strategy strategy;
    fs_method method, next_method;
    bool tried_ordering;
    fs_cholesky *corner_factor, *whole_factor;
    fs_pool method_pool;
    fs_iteration iteration;
    fs_device *cpu, *device;

    int thread_count;
    double tolerance;
    int iterations; // of the current load case, by the methods that have ended
} fs_setup;

// It starts zeroed and stays at its address. Release it after a failure too.
fs_status fs_setup_create(const fs_solver *solver, const fs_model *model, fs_setup *s,
                          fs_error *error);

bool fs_setup_serves(const fs_setup *setup, const fs_model *model);
void fs_setup_begin_case(fs_setup *setup);

// Improves the solution by next_method. If it has not converged then, another one is chosen.
fs_status fs_setup_run(fs_setup *s, fs_static_system *system, fs_error *error);

void fs_setup_release(fs_setup *setup);
