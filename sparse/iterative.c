#include "sparse/iterative.h"

#include "sparse/noise.h"

#include <math.h>

// One step under a random load moves the softest parts most.
static fs_status probe_flexibility(fs_iteration *iteration, fs_error *error)
{
    fs_cg *cg = iteration->cg;
    const size_t size = fs_vector_length(&cg->solution);
    float *load = fs_cg_restart(cg, iteration->device);
#pragma omp parallel for
    for (size_t i = 0; i < size; i++)
        load[i] = (float)fs_noise(i);
    FS_TRY(fs_cg_step(cg, iteration->device, error));
    FS_TRY(fs_read(iteration->device, &cg->solution.values, error));
    fs_cg_forget_direction(cg, iteration->device);
    iteration->iterations++;

    const float *motion = cg->solution.values.host;
    float largest = 0;
#pragma omp parallel for reduction(max : largest)
    for (size_t i = 0; i < size; i++)
        largest = FS_MAX(largest, fabsf(motion[i]));
    iteration->flexibility = cg->broke_down ? INFINITY : largest / sqrt(cg->energy);
    return FS_OK;
}

static fs_status correct(void *context, double *vector, fs_correction *correction, fs_error *error)
{
    fs_iteration *iteration = context;
    fs_cg *cg = iteration->cg;
    const size_t size = fs_vector_length(&cg->solution);
    if (iteration->flexibility == 0)
        FS_TRY(probe_flexibility(iteration, error));
    correction->flexibility = iteration->flexibility;

    float *residual = fs_cg_restart(cg, iteration->device);
#pragma omp parallel for
    for (size_t i = 0; i < size; i++)
        residual[i] = (float)vector[i];

    bool going = isfinite(iteration->flexibility);
    while (going && !correction->reached && !cg->broke_down && cg->steps < FS_MAX_CG_STEPS) {
        FS_TRY(fs_cg_step(cg, iteration->device, error));
        correction->error = fs_cg_error(cg, correction->target);
        correction->reached = correction->error <= correction->target && !cg->broke_down;
        going = iteration->go_on(iteration->context, ++iteration->iterations,
                                 correction->current_error * correction->error);
    }

    FS_TRY(fs_read(iteration->device, &cg->solution.values, error));
    FS_TRY(fs_read(iteration->device, &cg->solution_remainder.values, error));
    const float *solution = cg->solution.values.host,
                *remainder = cg->solution_remainder.values.host;
#pragma omp parallel for
    for (size_t i = 0; i < size; i++)
        vector[i] = (double)solution[i] + remainder[i];
    return FS_OK;
}

fs_corrector fs_iterative_corrector(fs_iteration *iteration)
{
    return (fs_corrector){correct, iteration, .patience = 2};
}
