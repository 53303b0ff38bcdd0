#include "sparse/krylov/bicgstab.h"

#include "base/numeric/noise.h"

#include <math.h>

// The residual falls by fits and starts: it has this many steps, beside twice those so far, to
// halve.
enum { PATIENCE = 400, MOST_STEPS = 20000 };

// A residual that has grown this much has left no digits of float for the solution.
static const double DIVERGED = 1e7;

enum { X, REMAINDER, R, SHADOW, P, V, T, Y, VECTORS };
enum { RHO, NEXT_RHO, SHADOW_V, T_R, T_T, R_R, SCALARS };

typedef struct fs_bicgstab {
    fs_vector vectors[VECTORS]; // the solution is X + REMAINDER, as in CG
    fs_scalar scalars[SCALARS];
    double values[SCALARS]; // after the last step
} bicgstab;

static fs_status create(fs_iteration *iteration, fs_error *error)
{
    fs_pool *pool = iteration->pool;
    bicgstab *s = FS_NEW(pool, bicgstab, 1);
    FS_CHECK_MEMORY(pool, error);
    for (int v = 0; v < VECTORS; v++)
        s->vectors[v] =
            fs_vector_create(pool, iteration->matrix->rows, iteration->matrix->height, 1);
    for (int k = 0; k < SCALARS; k++)
        s->scalars[k] = fs_scalar_create(pool, 1);
    FS_CHECK_MEMORY(pool, error);
    // Unlike the first residual, noise is hardly ever orthogonal to the later ones.
    const size_t size = fs_vector_length(&s->vectors[SHADOW]);
    float *shadow = fs_overwrite(iteration->device, &s->vectors[SHADOW].values);
#pragma omp parallel for
    for (size_t i = 0; i < size; i++)
        shadow[i] = (float)fs_noise(size + i);
    iteration->bicgstab = s;
    return FS_OK;
}

// Y = M^-1 direction, and product = A Y
static fs_status multiply(const fs_iteration *iteration, int direction, int product,
                          fs_error *error)
{
    fs_vector *v = iteration->bicgstab->vectors;
    const fs_preconditioner *m = &iteration->preconditioner;
    FS_TRY(m->apply(m->context, iteration->device, &v[direction], &v[Y], error));
    FS_ASSIGN(iteration->device, &v[product], fs_product(1, iteration->matrix, &v[Y]));
    return FS_OK;
}

// Moves the solution along Y by p / q, and the residual with it.
static void move(const fs_iteration *iteration, double kept, fs_scalar *p, fs_scalar *q,
                 int product)
{
    fs_vector *v = iteration->bicgstab->vectors;
    fs_assign_in_two(iteration->device, &v[X], &v[REMAINDER],
                     (fs_term[FS_MAX_TERMS]){fs_times(kept, &v[X]), fs_times(kept, &v[REMAINDER]),
                                             fs_ratio(p, q, fs_times(1, &v[Y]))});
    FS_ASSIGN(iteration->device, &v[R], fs_times(1, &v[R]),
              fs_ratio(p, q, fs_times(-1, &v[product])));
}

static fs_status step(const fs_iteration *iteration, bool is_first, fs_error *error)
{
    fs_device *device = iteration->device;
    fs_vector *v = iteration->bicgstab->vectors;
    fs_scalar *s = iteration->bicgstab->scalars;
    double *last = iteration->bicgstab->values;
    const double omega = last[T_R] / last[T_T], beta = last[NEXT_RHO] / (last[SHADOW_V] * omega);

    fs_inner_product(device, &s[RHO], &v[SHADOW], &v[R]);
    if (is_first || !isfinite(beta))
        FS_ASSIGN(device, &v[P], fs_times(1, &v[R]));
    else
        FS_ASSIGN(device, &v[P], fs_times(1, &v[R]), fs_times(beta, &v[P]),
                  fs_times(-beta * omega, &v[V]));
    FS_TRY(multiply(iteration, P, V, error));
    fs_inner_product(device, &s[SHADOW_V], &v[SHADOW], &v[V]);
    move(iteration, !is_first, &s[RHO], &s[SHADOW_V], V);

    FS_TRY(multiply(iteration, R, T, error));
    fs_inner_product(device, &s[T_R], &v[T], &v[R]);
    fs_inner_product(device, &s[T_T], &v[T], &v[T]);
    move(iteration, 1, &s[T_R], &s[T_T], T);
    fs_inner_product(device, &s[NEXT_RHO], &v[SHADOW], &v[R]);
    fs_inner_product(device, &s[R_R], &v[R], &v[R]);
    for (int k = NEXT_RHO; k < SCALARS; k++)
        FS_TRY(fs_scalar_read(device, &s[k], &last[k], error));
    return FS_OK;
}

static fs_status correct_one(fs_iteration *iteration, double *vector, fs_correction *correction,
                             fs_error *error)
{
    fs_vector *v = iteration->bicgstab->vectors;
    const size_t size = fs_vector_length(&v[R]);
    const double start = fs_sum_of_products(size, vector, vector);
    fs_vector_write(iteration->device, &v[R], vector);
    double best = 1;
    bool going = true;
    for (int steps = 0, last_gain = 0; going; steps++) {
        FS_TRY(step(iteration, steps == 0, error));
        correction->error = sqrt(iteration->bicgstab->values[R_R] / start);
        correction->reached = correction->error <= correction->target;
        if (correction->error < best / 2)
            best = correction->error, last_gain = steps;
        going = iteration->go_on(iteration->context, ++iteration->iterations,
                                 correction->current_error * best) &&
                !correction->reached && correction->error < DIVERGED &&
                steps < FS_MIN(2 * last_gain + PATIENCE, MOST_STEPS);
    }
    return fs_take_solutions(iteration->device, &v[X], &v[REMAINDER], 1, &vector, error);
}

static fs_status correct(void *context, int count, double *const vectors[],
                         fs_correction corrections[], fs_error *error)
{
    fs_iteration *iteration = context;
    if (!iteration->bicgstab)
        FS_TRY(create(iteration, error));
    for (int c = 0; c < count; c++)
        if (vectors[c])
            FS_TRY(correct_one(iteration, vectors[c], &corrections[c], error));
    return FS_OK;
}

fs_corrector fs_bicgstab_corrector(fs_iteration *iteration)
{
    return (fs_corrector){correct, iteration, .patience = 4};
}
