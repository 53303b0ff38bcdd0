// A caller's operator in the forms that the solvers need. All of them are scaled like its elements.
#pragma once

#include "sparse/core/forms.h"

// What the caller's latest callback returned and wrote.
typedef struct {
    fs_status status;
    fs_error error;
} fs_callback_reply;

typedef struct {
    fs_forms base;
    fs_operator given; // with its defaults filled in
    fs_block_matrix added, links, transposed_links;
    int columns;       // of loads that are solved at once
    fs_pool of_values; // all that depends on them
    double *work;
    bool *is_idle; // free unknowns without any stiffness; NULL if there are none
    fs_callback_reply *reply;
    const fs_distribution *distribution; // or NULL
} fs_operator_forms;

// The operator has passed its check. Fails with a cause if its numbers cannot serve.
fs_status fs_operator_forms_create(fs_pool *pool, const fs_operator *given,
                                   const fs_distribution *distribution, fs_operator_forms *a,
                                   fs_failure *failure, fs_error *error);

// Takes new data, as fs_operator_solver_refresh does.
fs_status fs_operator_forms_refresh(fs_operator_forms *a, const double *const data[],
                                    fs_failure *failure, fs_error *error);

fs_status fs_refuse_range(const char *what, fs_failure *failure, fs_error *error);
