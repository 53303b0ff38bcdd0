// The direct solver: a factor of the whole system, under the same refinement as the rest.
#pragma once

#include "sparse/core/conditions.h"
#include "sparse/core/forms.h"
#include "sparse/direct/cholesky.h"

// The bytes that solving needs beside the iterative solver's.
double fs_factor_bytes(fs_factor_cost cost);

// Starts zeroed. One of the two is made, and then `equations` is set.
typedef struct {
    const fs_system *equations;
    fs_cholesky *cholesky;
    void *lu;
    const fs_distribution *distribution; // if set before factoring, the factor is its own
    fs_pool pool;
    fs_responses *responses; // to the conditions, if there are any
} fs_factored_system;

// FS_NO_ANSWER if the factor shows a motion that strains nothing. Release it after a failure too.
fs_status fs_factor_whole(const fs_forms *system, fs_operator_size size, const fs_device *listening,
                          fs_factored_system *factored, fs_failure *failure, fs_error *error);

void fs_factored_release(fs_factored_system *factored);

fs_corrector fs_direct_corrector(fs_factored_system *system);
