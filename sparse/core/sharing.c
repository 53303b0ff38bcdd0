#include "sparse/core/sharing.h"

#include "base/platform.h"
#include "sparse/core/device.h"
#include "sparse/cpu/open.h"

#include <math.h>

// Sharing must gain this much, since timings scatter.
static const double WORTHWHILE = 0.95;

// The matrix may take this much of the GPU's free memory; the rest is for vectors.
static const double USABLE_MEMORY = 0.6;

enum { GPU, CPU, SIDES };

typedef struct {
    fs_matrix rows[SIDES];
    fs_matrix placement[SIDES]; // of those rows in the whole product
    fs_work_vector products[SIDES], whole;
    fs_device host;
} shared_matrix;

static fs_vector *multiply(void *context, fs_device *device, fs_vector *x)
{
    shared_matrix *a = context;
    fs_vector *on_gpu = fs_work_with(&a->products[GPU], x->columns),
              *on_cpu = fs_work_with(&a->products[CPU], x->columns),
              *whole = fs_work_with(&a->whole, x->columns);
    fs_error error;
    if (fs_read(device, &x->values, &error) != FS_OK)
        return whole;
    FS_ASSIGN(device, on_gpu, fs_product(1, &a->rows[GPU], x));
    fs_device_submit(device, false);

    fs_vector x_on_host = {x->rows, x->width, x->columns,
                           fs_array_over(x->values.host, x->values.count)};
    FS_ASSIGN(&a->host, on_cpu, fs_product(1, &a->rows[CPU], &x_on_host));
    fs_device_fail(device, fs_device_finish(&a->host, &error), &error);

    FS_ASSIGN(device, whole, fs_product(1, &a->placement[GPU], on_gpu),
              fs_product(1, &a->placement[CPU], on_cpu));
    return whole;
}

// The matrix that puts `count` rows at row `first` of `total`.
static fs_status make_placement(fs_pool *pool, fs_index total, fs_index first, fs_index count,
                                fs_matrix *placement, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_block_matrix ones = {
        {total, FS_NEW(&scratch, fs_index, total + 1), FS_NEW(&scratch, fs_index, count)},
        count,
        1,
        1,
        FS_NEW(&scratch, double, count)};
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index row = 0; row <= total; row++)
        ones.pattern.start[row] = FS_MIN(FS_MAX(row - first, 0), count);
    for (fs_index k = 0; k < count; k++) {
        ones.pattern.items[k] = k;
        ones.values[k] = 1;
    }
    return fs_matrix_from_blocks(pool, &ones, 0, placement, error);
}

// The first row of the CPU's share of the entries.
static fs_index boundary(const fs_matrix *stored, double cpu_share)
{
    if (stored->kind != FS_SPARSE)
        return (fs_index)lround((1 - cpu_share) * stored->rows);
    const fs_index *start = stored->row_start.host;
    fs_index row = 0;
    while (row < stored->rows && start[row] < (1 - cpu_share) * start[stored->rows])
        row++;
    return row;
}

static fs_status divide(fs_pool *pool, fs_matrix *stored, double cpu_share, fs_matrix *matrix,
                        fs_error *error)
{
    if (cpu_share == 0) {
        *matrix = *stored;
        matrix->stored = NULL;
        return FS_OK;
    }
    shared_matrix *a = FS_NEW(pool, shared_matrix, 1);
    FS_CHECK_MEMORY(pool, error);
    const fs_index ends[] = {0, boundary(stored, cpu_share), stored->rows};
    for (int side = 0; side < SIDES; side++) {
        const fs_index count = ends[side + 1] - ends[side];
        a->rows[side] = fs_matrix_rows(pool, stored, ends[side], count);
        a->products[side] = fs_work_vector_of(pool, count, stored->height);
        FS_TRY(make_placement(pool, stored->rows, ends[side], count, &a->placement[side], error));
    }
    a->whole = fs_work_vector_of(pool, stored->rows, stored->height);
    a->host = fs_cpu_device();
    *matrix = (fs_matrix){FS_COMPOSED,    stored->rows,     stored->columns,
                          stored->height, stored->width,    .compose = multiply,
                          .context = a,   .stored = stored, .transposed = stored->transposed};
    matrix->values.owner = stored->values.owner;
    return FS_OK;
}

typedef struct {
    fs_matrix matrix;
    fs_vector x, y;
} trial;

// The best of a few rounds, after one that compiles and sends. As in a solver, x is new each time.
static fs_status time_trial(fs_device *device, trial *t, double *seconds, fs_error *error)
{
    enum { ROUNDS = 5, PRODUCTS = 3 };
    *seconds = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const double began = fs_seconds();
        for (int p = 0; p < PRODUCTS; p++) {
            FS_ASSIGN(device, &t->x, fs_times(1, &t->x));
            FS_ASSIGN(device, &t->y, fs_product(1, &t->matrix, &t->x));
        }
        FS_TRY(fs_device_finish(device, error));
        *seconds = fmin(*seconds, (fs_seconds() - began) / PRODUCTS);
    }
    return FS_OK;
}

static fs_status time_share(fs_device *device, fs_matrix *stored, double cpu_share, double *seconds,
                            fs_error *error)
{
    FS_SCRATCH(scratch);
    trial *t = FS_NEW(&scratch, trial, 1);
    FS_CHECK_MEMORY(&scratch, error);
    t->x = fs_vector_create(&scratch, stored->columns, stored->width, 1);
    t->y = fs_vector_create(&scratch, stored->rows, stored->height, 1);
    FS_TRY(divide(&scratch, stored, cpu_share, &t->matrix, error));
    const fs_status status = time_trial(device, t, seconds, error);
    fs_device_drop(device, &scratch);
    return status;
}

// Tries both ends, and the share at which their rates would have the two sides end together.
static fs_status measure_share(fs_device *device, fs_matrix *stored, double *cpu_share,
                               fs_error *error)
{
    const double bytes =
                     sizeof(float) * (double)(stored->values.count + stored->block_columns.count +
                                              stored->row_start.count + stored->row_sums.count),
                 room = USABLE_MEMORY * (double)device->bytes_free(device),
                 least = bytes > room ? 1 - room / bytes : 0;
    double at_least = 0, at_all = 0, between = 0;
    FS_TRY(time_share(device, stored, least, &at_least, error));
    FS_TRY(time_share(device, stored, 1, &at_all, error));
    const double balanced = fmax(at_least / (at_least + (1 - least) * at_all), least);
    FS_TRY(time_share(device, stored, balanced, &between, error));
    *cpu_share = fmin(between, at_all) >= WORTHWHILE * at_least ? least
                 : between < at_all                             ? balanced
                                                                : 1;
    return FS_OK;
}

fs_status fs_matrix_share(fs_pool *pool, fs_device *device, fs_matrix *matrix, double *cpu_share,
                          fs_error *error)
{
    if (*cpu_share != FS_MEASURED_SHARE && !(*cpu_share >= 0 && *cpu_share <= 1))
        return FS_FAIL(error, FS_BAD_INPUT, "the CPU's share is %g\nGive one from 0 to 1.",
                       *cpu_share);
    const fs_matrix_kind kind =
        matrix->kind == FS_COMPOSED && matrix->stored ? matrix->stored->kind : matrix->kind;
    if (kind != FS_SPARSE && kind != FS_FULL)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "only a matrix that is stored by rows can be shared\nMake a dense "
                       "matrix's transpose a matrix of its own.");
    if (!device->bytes_free) {
        *cpu_share = 0;
        return FS_OK;
    }
    fs_device_drop(device, pool);
    fs_matrix *stored = matrix->stored;
    if (!stored) {
        stored = FS_NEW(pool, fs_matrix, 1);
        FS_CHECK_MEMORY(pool, error);
        *stored = *matrix;
    }
    stored->transposed = matrix->transposed;
    if (*cpu_share == FS_MEASURED_SHARE)
        FS_TRY(measure_share(device, stored, cpu_share, error));
    return divide(pool, stored, *cpu_share, matrix, error);
}
