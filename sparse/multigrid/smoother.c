#include "sparse/multigrid/smoother.h"

#include "base/numeric/noise.h"
#include "sparse/cpu/open.h"

#include <math.h>

// Lanczos approaches the largest eigenvalue from below. The smoother stays convergent up to 1.16
// times the bound that it is given.
enum { LANCZOS_STEPS = 10 };
static const double EIGENVALUE_MARGIN = 1.1;

static fs_status apply_jacobi(void *context, fs_device *device, fs_vector *residual,
                              fs_vector *result, fs_error *error)
{
    (void)error;
    FS_ASSIGN(device, result, fs_product(1, context, residual));
    return FS_OK;
}

fs_preconditioner fs_jacobi_preconditioner(fs_matrix *inverse_diagonal)
{
    return (fs_preconditioner){apply_jacobi, inverse_diagonal};
}

static fs_status estimate_spectrum(fs_smoother *smoother, const double *diagonal, fs_device *host,
                                   fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_cg *cg = NULL;
    FS_TRY(fs_cg_create(&scratch, smoother->matrix,
                        fs_jacobi_preconditioner(&smoother->inverse_diagonal), 1, &cg, error));

    // Weighted by the root of the diagonal, stiff and soft regions are heard alike.
    float *start = fs_cg_restart(cg, host);
    const size_t width = (size_t)smoother->matrix->height;
#pragma omp parallel for
    for (size_t row = 0; row < (size_t)smoother->matrix->rows; row++)
        for (size_t c = 0, i = row * width; c < width; c++, i++)
            start[i] = (float)(fs_noise(i) * sqrt(fabs(diagonal[i * width + c])));

    const fs_cg_column *lanczos = &cg->columns[0];
    for (int step = 0; step < LANCZOS_STEPS && step == lanczos->steps; step++)
        FS_TRY(fs_cg_step(cg, host, error));
    double smallest = 0;
    smoother->largest_eigenvalue = 1;
    if (lanczos->steps > 0)
        fs_cg_spectrum(lanczos, &smallest, &smoother->largest_eigenvalue);
    return FS_OK;
}

fs_status fs_smoother_create(fs_pool *pool, fs_matrix *matrix, const double *diagonal, int degree,
                             fs_smoother *smoother, fs_error *error)
{
    *smoother = (fs_smoother){
        matrix, .degree = degree, .residual = fs_work_vector_of(pool, matrix->rows, matrix->height),
        .other_iterate = fs_work_vector_of(pool, matrix->rows, matrix->height)};
    FS_TRY(fs_matrix_from_inverses(pool, matrix->rows, matrix->height, diagonal,
                                   &smoother->inverse_diagonal, error));

    // On the host, so that set-up need not wait for a GPU and is the same for every device.
    fs_device *host = NULL;
    FS_TRY(fs_cpu_open(&host, error));
    const fs_status status = estimate_spectrum(smoother, diagonal, host, error);
    fs_device_close(host);
    return status;
}

// Iterates alternate between two vectors, so that a step never writes what its product reads. The
// last of all 2 * degree lands in `solution`.
static fs_vector *iterate(fs_smoother *smoother, fs_vector *solution, int number)
{
    return number % 2 == 0 ? solution : fs_work_with(&smoother->other_iterate, solution->columns);
}

static double step_length(const fs_smoother *smoother, int k)
{
    return (8.0 * k + 4) / ((2 * k + 3) * EIGENVALUE_MARGIN * smoother->largest_eigenvalue);
}

static fs_vector *find_residual(fs_smoother *smoother, fs_device *device, fs_vector *b,
                                fs_vector *x)
{
    fs_vector *residual = fs_work_with(&smoother->residual, b->columns);
    FS_ASSIGN(device, residual, fs_times(1, b), fs_product(-1, smoother->matrix, x));
    return residual;
}

// x(k+1) = x(k) + m (x(k) - x(k-1)) + w D^-1 (b - A x(k)), written over x(k-1)
static void smooth_step(fs_smoother *smoother, fs_device *device, int k, bool last_is_zero,
                        fs_vector *b, fs_vector *x, fs_vector *last)
{
    const double momentum = k == 0 ? 0 : (2.0 * k - 1) / (2 * k + 3);
    fs_vector *residual = find_residual(smoother, device, b, x);
    FS_ASSIGN(device, last, fs_times(1 + momentum, x), fs_times(last_is_zero ? 0 : -momentum, last),
              fs_product(step_length(smoother, k), &smoother->inverse_diagonal, residual));
}

fs_vector *fs_smooth_before(fs_smoother *smoother, fs_device *device, fs_vector *b,
                            fs_vector *solution)
{
    FS_ASSIGN(device, iterate(smoother, solution, 1),
              fs_product(step_length(smoother, 0), &smoother->inverse_diagonal, b));
    for (int k = 1; k < smoother->degree; k++)
        smooth_step(smoother, device, k, k == 1, b, iterate(smoother, solution, k),
                    iterate(smoother, solution, k + 1));
    fs_vector *x = iterate(smoother, solution, smoother->degree);
    find_residual(smoother, device, b, x);
    return x;
}

void fs_smooth_after(fs_smoother *smoother, fs_device *device, fs_vector *b, fs_vector *solution)
{
    for (int k = 0; k < smoother->degree; k++)
        smooth_step(smoother, device, k, false, b,
                    iterate(smoother, solution, smoother->degree + k),
                    iterate(smoother, solution, smoother->degree + k + 1));
}
