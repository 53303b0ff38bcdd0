#include "sparse/krylov/conjugate_gradients.h"

#include <lapack.h>
#include <math.h>
#include <string.h>

fs_status fs_cg_create(fs_pool *pool, fs_matrix *matrix, fs_preconditioner preconditioner,
                       int columns, fs_cg **cg, fs_error *error)
{
    fs_cg *made = *cg = FS_NEW(pool, fs_cg, 1);
    FS_CHECK_MEMORY(pool, error);
    made->matrix = matrix;
    made->preconditioner = preconditioner;
    made->smallest_eigenvalue = INFINITY;
    made->columns = FS_NEW(pool, fs_cg_column, columns);
    fs_vector *vectors[] = {&made->solution,       &made->solution_remainder, &made->residual,
                            &made->preconditioned, &made->direction,          &made->product};
    for (size_t v = 0; v < sizeof vectors / sizeof vectors[0]; v++)
        *vectors[v] = fs_vector_create(pool, matrix->rows, matrix->height, columns);
    made->residual_norm_now = fs_scalar_create(pool, columns);
    made->overlap = fs_scalar_create(pool, columns);
    made->descent = fs_scalar_create(pool, columns);
    made->curvature = fs_scalar_create(pool, columns);
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

float *fs_cg_restart(fs_cg *cg, fs_device *device)
{
    cg->steps = 0;
    for (int c = 0; c < cg->solution.columns; c++) {
        cg->columns[c].steps = 0;
        cg->columns[c].energy = 0;
        cg->columns[c].broke_down = false;
    }
    return fs_overwrite(device, &cg->residual.values);
}

void fs_cg_forget_direction(fs_cg *cg, fs_device *device)
{
    memset(fs_overwrite(device, &cg->curvature.values), 0,
           cg->curvature.values.count * sizeof(float));
}

static void record_step(fs_cg_column *column, double residual_norm, double curvature)
{
    const int k = column->steps;
    const double step_length = residual_norm / curvature;
    if (!(residual_norm > 0 && curvature > 0 && isfinite(step_length) && isfinite(curvature))) {
        // Where only rounding is left of the residual, there is no direction to go on in.
        const bool solved = k > 0 && fabs(residual_norm) <= 1e-8 * column->energy;
        column->residual_norm = solved ? 0 : column->residual_norm;
        column->broke_down = !solved;
        return;
    }
    column->diagonal[k] = 1 / step_length;
    if (k == 0) {
        column->lag_ratio = 1;
    } else {
        const double growth = residual_norm / column->residual_norm;
        column->diagonal[k] += growth / column->step_length;
        column->beside_diagonal[k - 1] = sqrt(growth) / column->step_length;
        column->lag_ratio /= column->lag_ratio + growth;
    }
    column->energy += step_length * residual_norm;
    column->residual_norm = residual_norm;
    column->step_length = step_length;
    column->steps++;
}

fs_status fs_cg_step(fs_cg *cg, fs_device *device, fs_error *error)
{
    fs_vector *x = &cg->solution, *r = &cg->residual, *z = &cg->preconditioned, *p = &cg->direction,
              *q = &cg->product;
    fs_scalar *rz = &cg->residual_norm_now, *zq = &cg->overlap, *pr = &cg->descent,
              *pq = &cg->curvature;
    const double kept = cg->steps > 0;

    FS_TRY(cg->preconditioner.apply(cg->preconditioner.context, device, r, z, error));
    fs_inner_product(device, rz, r, z);
    fs_inner_product(device, zq, z, q);
    FS_ASSIGN(device, p, fs_times(1, z), fs_ratio(zq, pq, fs_times(-1, p)));
    FS_ASSIGN(device, q, fs_product(1, cg->matrix, p));
    fs_inner_product(device, pq, p, q);
    fs_inner_product(device, pr, p, r);
    fs_assign_in_two(device, x, &cg->solution_remainder,
                     (fs_term[FS_MAX_TERMS]){fs_times(kept, x),
                                             fs_times(kept, &cg->solution_remainder),
                                             fs_ratio(pr, pq, fs_times(1, p))});
    FS_ASSIGN(device, r, fs_times(1, r), fs_ratio(pr, pq, fs_times(-1, q)));

    FS_TRY(fs_read(device, &rz->values, error));
    FS_TRY(fs_read(device, &pq->values, error));
    for (int c = 0; c < x->columns; c++)
        if (!cg->columns[c].broke_down)
            record_step(&cg->columns[c], ((const float *)rz->values.host)[c],
                        ((const float *)pq->values.host)[c]);
    cg->steps++;
    return FS_OK;
}

void fs_cg_spectrum(const fs_cg_column *column, double *smallest, double *largest)
{
    double values[FS_MAX_CG_STEPS], beside[FS_MAX_CG_STEPS];
    const lapack_int size = column->steps;
    memcpy(values, column->diagonal, (size_t)size * sizeof *values);
    memcpy(beside, column->beside_diagonal, (size_t)size * sizeof *beside);
    lapack_int failure = 0;
    LAPACK_dsterf(&size, values, beside, &failure);
    *smallest = values[0];
    *largest = values[size - 1];
}

// Before the last step the squared error was at most r'z * lag_ratio / smallest eigenvalue (the
// Gauss-Radau bound in Meurant and Tichy's form). The last step is credited with the mean rate.
static double bound_error(const fs_cg_column *column, double smallest_eigenvalue)
{
    const double before =
        sqrt(column->residual_norm * column->lag_ratio / (smallest_eigenvalue * column->energy));
    return before < 1 ? pow(before, (column->steps + 1.0) / column->steps) : 1;
}

double fs_cg_error(fs_cg *cg, int column, double needed)
{
    const fs_cg_column *own = &cg->columns[column];
    if (own->steps < 2)
        return own->steps == 1 && own->residual_norm == 0 ? 0 : 1;
    if (bound_error(own, cg->smallest_eigenvalue) <= needed) {
        double smallest = 0, largest = 0;
        fs_cg_spectrum(own, &smallest, &largest);
        cg->smallest_eigenvalue = FS_MIN(cg->smallest_eigenvalue, smallest);
    }
    return bound_error(own, cg->smallest_eigenvalue);
}
