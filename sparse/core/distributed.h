// Corrections by a caller's solver, which spans several processes.
#pragma once

#include "sparse/core/conditions.h"
#include "sparse/krylov/iterative.h"

// Starts zeroed but for the first four members.
typedef struct {
    const fs_distribution *distribution;
    const fs_system *system;
    fs_iteration *iteration;   // for its pool, its count, its flexibility and its listener
    fs_responses **responses;  // to the system's conditions; found at the first solve
    fs_correction *correction; // that is being solved for
} fs_distributed_iteration;

// Once the distribution has its factor.
fs_status fs_distributed_substitute(const fs_distribution *distribution, double *vector,
                                    fs_error *error);

fs_corrector fs_distributed_corrector(fs_distributed_iteration *distributed);
