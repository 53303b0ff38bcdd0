// Which method is predicted to be cheapest. The costs are counts times fixed rates, so the choice
// never depends on timings or threads.
#pragma once

#include "sparse/core/forms.h"
#include "sparse/direct/cholesky.h"

// In rising order of robustness.
typedef enum {
    FS_AGGREGATION,   // multigrid: all nodes, corners, then smoothed aggregation
    FS_EXACT_CORNERS, // multigrid: all nodes, then a Cholesky factor of the corners
    FS_JACOBI,        // on request, or where multigrid fails on a general operator
    FS_DISTRIBUTED,   // the caller's own iteration
    FS_WHOLE_FACTOR,
    FS_NO_METHOD,
} fs_method;

typedef struct {
    fs_operator_size size;
    bool on_gpu;
    double gpu_speed_up; // over the CPU; 0 until the GPU is open
    bool may_factor_whole, may_try_jacobi;
    bool knows_corner_cost;
    fs_factor_cost corner_cost;
} fs_strategy;

fs_method fs_first_method(const fs_strategy *strategy);

// From the progress of a method so far.
double fs_remaining_iterations(int iterations, double error, double tolerance);

// Whether that much work is worth ordering the corner level for, to learn what a factor costs.
bool fs_worth_ordering(const fs_strategy *strategy, double remaining_iterations);

// The cheapest of going on and of the more robust methods that fit in memory. After a stall the
// remaining iterations are infinite.
fs_method fs_next_method(const fs_strategy *strategy, fs_method current,
                         double remaining_iterations);
