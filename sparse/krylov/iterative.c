#include "sparse/krylov/iterative.h"

#include "base/numeric/noise.h"

#include <math.h>

// Rows that are turned between separate vectors and columns while they are in the cache.
enum { TILE = 512 };

// One step under a random load moves the softest parts most.
static fs_status probe_flexibility(fs_iteration *iteration, fs_cg *cg, fs_error *error)
{
    const size_t size = fs_vector_length(&cg->solution), columns = (size_t)cg->solution.columns;
    float *load = fs_cg_restart(cg, iteration->device);
#pragma omp parallel for
    for (size_t i = 0; i < size; i++)
        load[i * columns] = (float)fs_noise(i);
    FS_TRY(fs_cg_step(cg, iteration->device, error));
    FS_TRY(fs_read(iteration->device, &cg->solution.values, error));
    fs_cg_forget_direction(cg, iteration->device);
    iteration->iterations++;

    const float *motion = cg->solution.values.host;
    float largest = 0;
#pragma omp parallel for reduction(max : largest)
    for (size_t i = 0; i < size; i++)
        largest = FS_MAX(largest, fabsf(motion[i * columns]));
    iteration->flexibility =
        cg->columns[0].broke_down ? INFINITY : largest / sqrt(cg->columns[0].energy);
    return FS_OK;
}

static void give_residuals(fs_cg *cg, fs_device *device, int count, double *const vectors[])
{
    const size_t size = fs_vector_length(&cg->solution), columns = (size_t)cg->solution.columns;
    float *residual = fs_cg_restart(cg, device);
#pragma omp parallel for
    for (size_t first = 0; first < size; first += TILE)
        for (size_t c = 0; c < columns; c++) {
            const double *vector = c < (size_t)count ? vectors[c] : NULL;
            for (size_t i = first; i < FS_MIN(first + TILE, size); i++)
                residual[i * columns + c] = vector ? (float)vector[i] : 0;
        }
}

fs_status fs_take_solutions(fs_device *device, fs_vector *rounded, fs_vector *rest, int count,
                            double *const vectors[], fs_error *error)
{
    const size_t size = fs_vector_length(rounded), columns = (size_t)rounded->columns;
    FS_TRY(fs_read(device, &rounded->values, error));
    FS_TRY(fs_read(device, &rest->values, error));
    const float *solution = rounded->values.host, *remainder = rest->values.host;
#pragma omp parallel for
    for (size_t first = 0; first < size; first += TILE)
        for (int c = 0; c < count; c++)
            for (size_t i = first; i < FS_MIN(first + TILE, size) && vectors[c]; i++)
                vectors[c][i] = (double)solution[i * columns + c] + remainder[i * columns + c];
    return FS_OK;
}

// Updates the corrections after a step. Returns whether one is still open. Those that have reached
// their targets gain from the further steps, which cost them nothing.
static bool judge_step(fs_cg *cg, int count, double *const vectors[], fs_correction corrections[],
                       double *largest_error)
{
    bool open = false;
    for (int c = 0; c < count; c++) {
        fs_correction *correction = &corrections[c];
        if (!vectors[c])
            continue;
        correction->error = fs_cg_error(cg, c, correction->target);
        if (!cg->columns[c].broke_down) {
            correction->reached = correction->error <= correction->target;
            open |= !correction->reached;
        }
        *largest_error = FS_MAX(*largest_error, correction->current_error * correction->error);
    }
    return open;
}

static fs_status correct(void *context, int count, double *const vectors[],
                         fs_correction corrections[], fs_error *error)
{
    fs_iteration *iteration = context;
    fs_cg **own = count == 1 ? &iteration->single : &iteration->block;
    if (!*own)
        FS_TRY(fs_cg_create(iteration->pool, iteration->matrix, iteration->preconditioner,
                            count == 1 ? 1 : FS_COLUMNS, own, error));
    fs_cg *cg = *own;
    if (iteration->expected_eigenvalue > 0)
        cg->smallest_eigenvalue = FS_MIN(cg->smallest_eigenvalue, iteration->expected_eigenvalue);
    if (iteration->flexibility == 0)
        FS_TRY(probe_flexibility(iteration, cg, error));
    for (int c = 0; c < count; c++)
        corrections[c].flexibility = iteration->flexibility;

    give_residuals(cg, iteration->device, count, vectors);
    for (bool going = isfinite(iteration->flexibility); going && cg->steps < FS_MAX_CG_STEPS;) {
        double largest_error = 0;
        FS_TRY(fs_cg_step(cg, iteration->device, error));
        going = judge_step(cg, count, vectors, corrections, &largest_error);
        going &= iteration->go_on(iteration->context, ++iteration->iterations, largest_error);
    }
    return fs_take_solutions(iteration->device, &cg->solution, &cg->solution_remainder, count,
                             vectors, error);
}

void fs_iteration_forget_directions(fs_iteration *iteration)
{
    if (iteration->single)
        fs_cg_forget_direction(iteration->single, iteration->device);
    if (iteration->block)
        fs_cg_forget_direction(iteration->block, iteration->device);
}

void fs_iteration_forget_matrix(fs_iteration *iteration)
{
    fs_iteration_forget_directions(iteration);
    iteration->flexibility = 0;
    if (iteration->single)
        iteration->single->smallest_eigenvalue = INFINITY;
    if (iteration->block)
        iteration->block->smallest_eigenvalue = INFINITY;
}

fs_corrector fs_iterative_corrector(fs_iteration *iteration)
{
    return (fs_corrector){correct, iteration, .patience = 2};
}
