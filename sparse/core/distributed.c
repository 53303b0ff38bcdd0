#include "sparse/core/distributed.h"

#include "base/numeric/noise.h"

#include <math.h>

// Beside the rigid motion that a response may hold, its strains must still be good to a few
// percent.
static const double RESPONSE_ERROR = 1e-6;

static void hear_step(void *listener, double error)
{
    const fs_distributed_iteration *d = listener;
    fs_iteration *iteration = d->iteration;
    fs_correction *correction = d->correction;
    correction->error = fmin(error, 1);
    correction->reached = correction->error <= correction->target;
    iteration->go_on(iteration->context, ++iteration->iterations,
                     correction->current_error * correction->error);
}

static fs_status solve_plainly(void *context, fs_tall vector, fs_error *error)
{
    fs_distributed_iteration *d = context;
    const fs_rough_solve task = {vector.values, d->correction->target, hear_step, d};
    return d->distribution->solve(d->distribution->context, &task, error);
}

static fs_status solve(fs_distributed_iteration *d, double *vector, fs_correction *correction,
                       fs_error *error)
{
    const fs_plain_solver plain = {solve_plainly, d};
    fs_correction deeply = {.target = RESPONSE_ERROR, .current_error = 1};
    d->correction = &deeply;
    if (d->system->conditions && !*d->responses)
        FS_TRY(fs_find_responses(d->iteration->pool, d->system->conditions, plain, d->responses,
                                 error));
    d->correction = correction;
    return fs_solve_under_conditions(*d->responses, plain, vector, error);
}

static void ignore_step(void *listener, double error)
{
    (void)listener, (void)error;
}

fs_status fs_distributed_substitute(const fs_distribution *distribution, double *vector,
                                    fs_error *error)
{
    fs_rough_solve task = {.target = 1e-3, ignore_step};
    task.vector = vector;
    return distribution->solve(distribution->context, &task, error);
}

// One step under a random load moves the softest parts most.
static fs_status probe_flexibility(fs_distributed_iteration *d, fs_error *error)
{
    const fs_system *system = d->system;
    FS_SCRATCH(scratch);
    double *load = FS_NEW(&scratch, double, system->size),
           *motion = FS_NEW(&scratch, double, system->size);
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t i = 0; i < system->size; i++)
        load[i] = system->diagonal[i] > 0 ? fs_noise(i) : 0;
    system->reduce(system->context, load);
    fs_combine(system->size, motion, 1, load, 0, load);
    FS_TRY(solve(d, motion, &(fs_correction){.target = 1, .current_error = 1}, error));
    const double energy = fs_sum_of_products(system->size, load, motion);
    d->iteration->flexibility =
        energy > 0 ? fs_largest_magnitude(system->size, motion) / sqrt(energy) : INFINITY;
    return FS_OK;
}

static fs_status correct(void *context, int count, double *const vectors[],
                         fs_correction corrections[], fs_error *error)
{
    fs_distributed_iteration *d = context;
    if (d->iteration->flexibility == 0)
        FS_TRY(probe_flexibility(d, error));
    for (int c = 0; c < count; c++) {
        corrections[c].flexibility = d->iteration->flexibility;
        if (vectors[c])
            FS_TRY(solve(d, vectors[c], &corrections[c], error));
    }
    return FS_OK;
}

fs_corrector fs_distributed_corrector(fs_distributed_iteration *distributed)
{
    return (fs_corrector){correct, distributed, .patience = 2};
}
