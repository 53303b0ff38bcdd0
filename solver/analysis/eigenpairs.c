#include "solver/analysis/eigenpairs.h"

#include "solver/analysis/elastic_operator.h"

static fs_status find(fs_solver *solver, fs_pool *pool, const fs_step *step,
                      const fs_eigenproblem *problem, fs_eigenpairs *pairs, fs_error *error)
{
    FS_TRY(fs_set_up_elasticity(solver, step, error));
    FS_SCRATCH(scratch);
    double **vectors = FS_NEW(&scratch, double *, problem->count);
    *pairs = (fs_eigenpairs){.values = FS_NEW(pool, double, problem->count),
                             FS_NEW(pool, fs_vector3 *, problem->count)};
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    for (int j = 0; j < problem->count; j++) { // each can be released alone
        pairs->vectors[j] = FS_NEW(pool, fs_vector3, fs_model_node_count(step->model));
        vectors[j] = (double *)pairs->vectors[j];
    }
    FS_CHECK_MEMORY(pool, error);
    const fs_status status = fs_find_eigenpairs(solver->linear, problem, step->solver_tolerance,
                                                pairs->values, vectors, &pairs->count, error);
    pairs->is_unstable = fs_linear_solver_failure(solver->linear).cause == FS_UNSTABLE;
    if (!pairs->is_unstable)
        FS_TRY(fs_agree(solver->cluster, fs_solver_explain(solver, step, status, error), error));
    return fs_describe_solve(pool, solver, &pairs->solve, error);
}

fs_status fs_solver_find_eigenpairs(fs_solver *solver, fs_pool *pool, const fs_step *step,
                                    const fs_eigenproblem *problem, fs_eigenpairs *pairs,
                                    fs_error *error)
{
    const fs_status status = find(solver, pool, step, problem, pairs, error);
    if (status != FS_OK)
        fs_solver_release(solver);
    return status;
}
