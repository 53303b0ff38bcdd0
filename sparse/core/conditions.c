#include "sparse/core/conditions.h"

#include <lapack.h>
#include <omp.h>
#include <string.h>

struct fs_responses {
    const fs_conditions *conditions;
    fs_tall vectors;             // Y, then room for the columns at work
    fs_small_factor flexibility; // of C Y
    double *weights;             // of those vectors, for each column at work
};

static fs_small_factor small_matrix(fs_pool *pool, int order)
{
    return (fs_small_factor){order, FS_NEW(pool, double, (size_t)order *order),
                             FS_NEW(pool, int, order)};
}

// Both on one thread, since OpenBLAS's sums depend on their number.
static bool factor(fs_small_factor *a)
{
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    lapack_int failure = 0;
    LAPACK_dgetrf(&a->order, &a->order, a->values, &a->order, a->pivots, &failure);
    omp_set_num_threads(threads);
    return !failure;
}

static void substitute(const fs_small_factor *a, bool transposed, double *x)
{
    const int threads = omp_get_max_threads(), one = 1;
    omp_set_num_threads(1);
    lapack_int failure = 0;
    LAPACK_dgetrs(transposed ? "T" : "N", &a->order, &one, a->values, &a->order, a->pivots, x,
                  &a->order, &failure);
    omp_set_num_threads(threads);
}

// y = C x
static void evaluate(const fs_csr *c, const double *x, double *y)
{
    for (int row = 0; row < c->rows; row++) {
        y[row] = 0;
        for (fs_index k = c->row_start[row]; k < c->row_start[row + 1]; k++)
            y[row] += c->values[k] * x[c->column_indices[k]];
    }
}

static void add_row(const fs_csr *c, int row, double amount, double *x)
{
    for (fs_index k = c->row_start[row]; k < c->row_start[row + 1]; k++)
        x[c->column_indices[k]] += amount * c->values[k];
}

static void subtract_rows(const fs_csr *c, const double *amounts, double *x)
{
    for (int row = 0; row < c->rows; row++)
        add_row(c, row, -amounts[row], x);
}

fs_status fs_conditions_create(fs_pool *pool, const fs_csr *rows, const fs_conditions **conditions,
                               fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_conditions *made = FS_NEW(pool, fs_conditions, 1);
    const fs_conditions parts = {*rows, small_matrix(pool, rows->rows),
                                 FS_NEW(pool, double, rows->rows)};
    double *spread = FS_NEW(&scratch, double, rows->columns);
    FS_CHECK_MEMORY(pool, error);
    FS_CHECK_MEMORY(&scratch, error);
    *made = parts;
    *conditions = made;
    for (int row = 0; row < rows->rows; row++) {
        add_row(rows, row, 1, spread);
        evaluate(rows, spread, made->gram.values + (size_t)row * rows->rows);
        add_row(rows, row, -1, spread);
    }
    return factor(&made->gram)
               ? FS_OK
               : FS_FAIL(error, FS_BAD_INPUT,
                         "the conditions are not independent\nDrop those that others imply.");
}

void fs_conditions_project(const fs_conditions *conditions, double *x)
{
    if (!conditions)
        return;
    evaluate(&conditions->rows, x, conditions->amounts);
    substitute(&conditions->gram, false, conditions->amounts);
    subtract_rows(&conditions->rows, conditions->amounts, x);
}

static fs_status make_room(fs_pool *pool, const fs_conditions *conditions, int columns,
                           fs_responses **responses, fs_error *error)
{
    const int count = conditions->rows.rows;
    const fs_responses parts = {
        conditions, fs_tall_create(pool, (size_t)conditions->rows.columns, count + columns),
        small_matrix(pool, count), FS_NEW(pool, double, (count + columns) * columns)};
    *responses = FS_NEW(pool, fs_responses, 1);
    FS_CHECK_MEMORY(pool, error);
    **responses = parts;
    return FS_OK;
}

static fs_status respond(fs_responses *y, fs_plain_solver solver, int columns, fs_error *error)
{
    const fs_csr *c = &y->conditions->rows;
    for (int row = 0; row < c->rows; row++) {
        memset(fs_tall_column(y->vectors, row), 0, (size_t)c->columns * sizeof(double));
        add_row(c, row, 1, fs_tall_column(y->vectors, row));
    }
    for (int first = 0; first < c->rows; first += columns)
        FS_TRY(solver.solve(solver.context,
                            fs_tall_part(y->vectors, first, FS_MIN(columns, c->rows - first)),
                            error));
    for (int row = 0; row < c->rows; row++)
        evaluate(c, fs_tall_column(y->vectors, row), y->flexibility.values + (size_t)row * c->rows);
    return factor(&y->flexibility)
               ? FS_OK
               : FS_FAIL(error, FS_NO_ANSWER, "the matrix is singular without the conditions");
}

fs_status fs_find_responses(fs_pool *pool, const fs_conditions *conditions, fs_plain_solver solver,
                            fs_responses **responses, fs_error *error)
{
    fs_responses *made;
    FS_TRY(make_room(pool, conditions, 1, &made, error));
    FS_TRY(respond(made, solver, 1, error));
    *responses = made;
    return FS_OK;
}

static fs_tall at_work(const fs_responses *y, int count)
{
    return fs_tall_part(y->vectors, y->flexibility.order, count);
}

// P M P', for the first columns at work.
static fs_status solve(fs_responses *y, fs_plain_solver solver, int count, fs_error *error)
{
    const fs_csr *c = &y->conditions->rows;
    const fs_tall work = at_work(y, count);
    FS_TRY(fs_tall_products(fs_tall_part(y->vectors, 0, c->rows), work, y->weights, error));
    for (int j = 0; j < count; j++) {
        double *forces = y->weights + (size_t)j * c->rows;
        substitute(&y->flexibility, true, forces);
        subtract_rows(c, forces, fs_tall_column(work, j));
    }
    FS_TRY(solver.solve(solver.context, work, error));

    const int all = c->rows + count;
    for (int j = 0; j < count; j++) {
        double *weights = y->weights + (size_t)j * all;
        evaluate(c, fs_tall_column(work, j), weights);
        substitute(&y->flexibility, false, weights);
        for (int i = 0; i < all; i++)
            weights[i] = i < c->rows ? -weights[i] : i == c->rows + j;
    }
    return fs_tall_combine(fs_tall_part(y->vectors, 0, all), y->weights, (size_t)all, work, error);
}

fs_status fs_solve_under_conditions(fs_responses *responses, fs_plain_solver solver, double *vector,
                                    fs_error *error)
{
    if (!responses)
        return solver.solve(solver.context, (fs_tall){vector, .count = 1}, error);
    const size_t bytes = (size_t)responses->conditions->rows.columns * sizeof *vector;
    memcpy(at_work(responses, 1).values, vector, bytes);
    FS_TRY(solve(responses, solver, 1, error));
    memcpy(vector, at_work(responses, 1).values, bytes);
    return FS_OK;
}

typedef struct {
    fs_preconditioner plain;
    fs_responses *responses;
    bool has_responded;
} conditioned;

// One use of the plain preconditioner.
typedef struct {
    fs_preconditioner plain;
    fs_device *device;
    fs_vector *residual, *result;
} application;

static fs_status read_columns(fs_device *device, fs_vector *vector, fs_tall columns,
                              fs_error *error)
{
    FS_TRY(fs_read(device, &vector->values, error));
    const float *values = vector->values.host;
#pragma omp parallel for
    for (size_t i = 0; i < fs_vector_length(vector); i++)
        for (int c = 0; c < columns.count; c++)
            fs_tall_column(columns, c)[i] = values[i * vector->columns + c];
    return FS_OK;
}

static void write_columns(fs_device *device, fs_tall columns, fs_vector *vector)
{
    float *values = fs_overwrite(device, &vector->values);
#pragma omp parallel for
    for (size_t i = 0; i < fs_vector_length(vector); i++)
        for (int c = 0; c < vector->columns; c++)
            values[i * vector->columns + c] =
                c < columns.count ? (float)fs_tall_column(columns, c)[i] : 0;
}

static fs_status apply_plainly(void *context, fs_tall vectors, fs_error *error)
{
    const application *a = context;
    write_columns(a->device, vectors, a->residual);
    FS_TRY(a->plain.apply(a->plain.context, a->device, a->residual, a->result, error));
    return read_columns(a->device, a->result, vectors, error);
}

static fs_status apply(void *context, fs_device *device, fs_vector *residual, fs_vector *result,
                       fs_error *error)
{
    conditioned *m = context;
    const fs_plain_solver solver = {apply_plainly,
                                    &(application){m->plain, device, residual, result}};
    const fs_tall work = at_work(m->responses, residual->columns);
    FS_TRY(read_columns(device, residual, work, error));
    if (!m->has_responded)
        FS_TRY(respond(m->responses, solver, residual->columns, error));
    m->has_responded = true;
    FS_TRY(solve(m->responses, solver, residual->columns, error));
    write_columns(device, work, result);
    return FS_OK;
}

void fs_forget_responses(const fs_conditions *conditions, fs_preconditioner preconditioner)
{
    if (conditions)
        ((conditioned *)preconditioner.context)->has_responded = false;
}

fs_status fs_precondition_under_conditions(fs_pool *pool, const fs_conditions *conditions,
                                           fs_preconditioner *preconditioner, fs_error *error)
{
    if (!conditions)
        return FS_OK;
    conditioned *m = FS_NEW(pool, conditioned, 1);
    FS_CHECK_MEMORY(pool, error);
    m->plain = *preconditioner;
    *preconditioner = (fs_preconditioner){apply, m};
    return make_room(pool, conditions, FS_COLUMNS, &m->responses, error);
}
