#include "sparse/direct/direct.h"

#include "base/numeric/noise.h"
#include "base/platform.h"
#include "sparse/core/device.h"
#include "sparse/core/distributed.h"
#include "sparse/core/loose.h"
#include "sparse/direct/lu.h"

#include <math.h>
#include <string.h>

double fs_factor_bytes(fs_factor_cost cost)
{
    return 1.5 * sizeof(double) * cost.entries;
}

static fs_status check_room(const char *bound, double bytes, fs_failure *failure, fs_error *error)
{
    if (bytes <= (double)fs_memory_limit())
        return FS_OK;
    failure->cause = FS_FACTOR_TOO_LARGE;
    return FS_FAIL(error, FS_MACHINE_FAILED,
                   "the direct solver needs %s %.3g GB of memory, and there are %.3g GB\n"
                   "Use --solver auto, a coarser mesh or a larger machine.",
                   bound, 1e-9 * bytes, 1e-9 * (double)fs_memory_limit());
}

static fs_status analyse(const fs_forms *system, fs_operator_size size, const fs_device *listening,
                         fs_cholesky **cholesky, fs_failure *failure, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_block_matrix matrix;
    fs_factor_cost cost;
    // The assembled matrix, and the copies that ordering makes of it.
    FS_TRY(check_room("at least", 10 * size.assembled_entries, failure, error));
    fs_device_progress(listening, FS_ASSEMBLING, 0, 0);
    FS_TRY(system->assemble(&scratch, system, &matrix, error));
    fs_device_progress(listening, FS_SETTING_UP, 0, 0);
    FS_TRY(fs_cholesky_analyse(&matrix, cholesky, &cost, error));
    return check_room("about", fs_factor_bytes(cost), failure, error);
}

static fs_status solve_plainly(void *context, fs_tall load, fs_error *error)
{
    const fs_factored_system *system = context;
    double *vector = load.values;
    if (system->distribution)
        return fs_distributed_substitute(system->distribution, vector, error);
    return system->lu ? fs_lu_solve(system->lu, system->equations->size, vector, error)
                      : fs_cholesky_solve(system->cholesky, vector, error);
}

static fs_status solve_by_factor(fs_factored_system *system, double *vector, fs_error *error)
{
    return fs_solve_under_conditions(system->responses, (fs_plain_solver){solve_plainly, system},
                                     vector, error);
}

// The factor's answer to an arbitrary load is mostly the softest motion. Where that motion has only
// rounding for stiffness, the elements find far less energy in it than the factor does.
static fs_status check_stiffness(const fs_forms *system, fs_factored_system *factored,
                                 fs_failure *failure, fs_error *error)
{
    const size_t size = system->equations.size;
    FS_SCRATCH(scratch);
    double *load = FS_NEW(&scratch, double, size), *motion = FS_NEW(&scratch, double, size),
           *forces = FS_NEW(&scratch, double, size);
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t i = 0; i < size; i++)
        load[i] = motion[i] = fs_noise(i) * sqrt(system->equations.diagonal[i]);
    FS_TRY(solve_by_factor(factored, motion, error));
    system->equations.expand(system->equations.context, motion);
    system->equations.multiply(system->equations.context, motion, forces);
    if (fs_sum_of_products(size, motion, forces) >= 1e-3 * fs_sum_of_products(size, motion, load))
        return FS_OK;

    size_t farthest = 0;
    for (size_t i = 0; i < system->body_unknowns; i++)
        farthest = fabs(motion[i]) > fabs(motion[farthest]) ? i : farthest;
    return fs_refuse_loose(farthest, failure, error);
}

static fs_status substitute(void *context, int count, double *const vectors[],
                            fs_correction corrections[], fs_error *error)
{
    (void)count;
    corrections[0].reached = true;
    return solve_by_factor(context, vectors[0], error);
}

// Near the limits of double the factor is far too stiff in a few soft motions, and single
// substitutions understate the error there. So each correction is itself refined, deeply enough for
// conjugate directions to find those motions.
static fs_status correct_one(fs_factored_system *system, double *vector, fs_correction *correction,
                             fs_error *error)
{
    const size_t size = system->equations->size;
    FS_SCRATCH(scratch);
    fs_refinement inner = {FS_NEW(&scratch, double, size), FS_NEW(&scratch, double, size), vector};
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_refine(system->equations, &(fs_corrector){substitute, system, .patience = 20}, 1e-7,
                     1, &inner, error));
    // A residual that is itself rounding cannot be solved for so deeply, and need not be.
    correction->reached = inner.converged || inner.lost_in_rounding || inner.last_correction < 1e-3;
    memcpy(vector, inner.solution, size * sizeof *vector);
    return FS_OK;
}

static fs_status correct(void *context, int count, double *const vectors[],
                         fs_correction corrections[], fs_error *error)
{
    for (int c = 0; c < count; c++)
        if (vectors[c])
            FS_TRY(correct_one(context, vectors[c], &corrections[c], error));
    return FS_OK;
}

static fs_status factor_definite(const fs_forms *system, fs_factored_system *factored,
                                 fs_failure *failure, fs_error *error)
{
    const fs_distribution *distribution = factored->distribution;
    const fs_status status = distribution ? distribution->factor(distribution->context, error)
                                          : fs_cholesky_factor(factored->cholesky, true, error);
    if (status == FS_NO_ANSWER)
        failure->cause = FS_NOT_DEFINITE;
    FS_TRY(status);
    if (system->equations.conditions)
        FS_TRY(fs_find_responses(&factored->pool, system->equations.conditions,
                                 (fs_plain_solver){solve_plainly, factored}, &factored->responses,
                                 error));
    return check_stiffness(system, factored, failure, error);
}

fs_status fs_factor_whole(const fs_forms *system, fs_operator_size size, const fs_device *listening,
                          fs_factored_system *factored, fs_failure *failure, fs_error *error)
{
    if (system->equations.is_general) {
        FS_SCRATCH(scratch);
        fs_block_matrix matrix;
        FS_TRY(system->assemble(&scratch, system, &matrix, error));
        FS_TRY(fs_lu_factor(&matrix, &factored->lu, error));
    } else {
        if (!factored->distribution)
            FS_TRY(analyse(system, size, listening, &factored->cholesky, failure, error));
        FS_TRY(factor_definite(system, factored, failure, error));
    }
    factored->equations = &system->equations;
    return FS_OK;
}

void fs_factored_release(fs_factored_system *factored)
{
    fs_cholesky_release(factored->cholesky);
    fs_lu_release(factored->lu);
    fs_pool_release(&factored->pool);
    *factored = (fs_factored_system){0};
}

fs_corrector fs_direct_corrector(fs_factored_system *system)
{
    return (fs_corrector){correct, system, .patience = 4};
}
