// A few long equations C v = 0, kept out of the matrix, which they would fill.
//
// Let M solve without them, exactly or roughly. With the responses Y = M C' and P = I - Y (C Y)^-1
// C, P M P' solves with them, and at least as well. It is symmetric whatever errors Y has.
#pragma once

#include "sparse/eigen/tall.h"
#include "sparse/krylov/conjugate_gradients.h"

// L U of a small dense matrix.
typedef struct {
    int order;
    double *values; // column after column
    int *pivots;
} fs_small_factor;

typedef struct fs_conditions {
    fs_csr rows;          // C
    fs_small_factor gram; // of C C'
    double *amounts;      // one for each row
} fs_conditions;

// Borrows the rows.
fs_status fs_conditions_create(fs_pool *pool, const fs_csr *rows, const fs_conditions **conditions,
                               fs_error *error);

// Takes the nearest combination of the rows from x. NULL stands for no conditions.
void fs_conditions_project(const fs_conditions *conditions, double *x);

// M: replaces each load by its solution.
typedef struct {
    fs_status (*solve)(void *context, fs_tall vectors, fs_error *error);
    void *context;
} fs_plain_solver;

typedef struct fs_responses fs_responses;

// Solves for each condition in turn. FS_NO_ANSWER if M is singular.
fs_status fs_find_responses(fs_pool *pool, const fs_conditions *conditions, fs_plain_solver solver,
                            fs_responses **responses, fs_error *error);

// vector = P M P' vector. NULL stands for no conditions.
fs_status fs_solve_under_conditions(fs_responses *responses, fs_plain_solver solver, double *vector,
                                    fs_error *error);

// After M has changed, for a preconditioner that the next function has made.
void fs_forget_responses(const fs_conditions *conditions, fs_preconditioner preconditioner);

// Replaces M by P M P', which finds its responses at its first use. It takes the conditions' forces
// out of the residual that it is given, lest they drown the rest in float.
fs_status fs_precondition_under_conditions(fs_pool *pool, const fs_conditions *conditions,
                                           fs_preconditioner *preconditioner, fs_error *error);
