#include "app/device_test.h"

#include "base/numeric/noise.h"
#include "base/platform.h"
#include "sparse/algebra.h"

#include <math.h>

// Well above a GPU's cache, and past 2^24, where float stops counting.
enum { USUAL_ENTRIES = 40000000, ROW_LENGTH = 27 };

// Relative to the largest entry of the result. The two sides round differently.
static const double ALLOWED_ERROR = 2e-5;

typedef struct {
    fs_device *device;
    fs_vector *x, *y, *u, *v;
    fs_matrix *matrix;
    fs_scalar *sum;
} operands;

static void copy(const operands *o)
{
    FS_ASSIGN(o->device, o->y, fs_times(1, o->x));
}

static void axpy(const operands *o)
{
    FS_ASSIGN(o->device, o->y, fs_times(0.3, o->x), fs_times(1, o->y));
}

static void dot(const operands *o)
{
    fs_inner_product(o->device, o->sum, o->x, o->y);
}

static void multiply(const operands *o)
{
    FS_ASSIGN(o->device, o->y, fs_product(1, o->matrix, o->x));
}

static void run_chain(const operands *o, bool fused)
{
    const struct {
        fs_vector *target;
        fs_term terms[FS_MAX_TERMS];
    } chain[] = {{o->u, {fs_times(1, o->x), fs_times(0.5, o->y)}},
                 {o->v, {fs_weighted(o->u, fs_times(1, o->x))}},
                 {o->u, {fs_times(1, o->u), fs_times(-0.3, o->v)}},
                 {o->v, {fs_weighted(o->v, fs_times(1, o->u))}},
                 {o->y, {fs_times(0.1, o->v), fs_times(0.5, o->y)}}};
    for (int s = 0; s < 5; s++) {
        fs_assign(o->device, chain[s].target, chain[s].terms);
        if (!fused)
            fs_flush(o->device);
    }
}

static void fused_chain(const operands *o)
{
    run_chain(o, true);
}

static void unfused_chain(const operands *o)
{
    run_chain(o, false);
}

typedef enum { NO_MATRIX, DENSE, DENSE_TRANSPOSED, SPARSE } matrix_kind;

typedef struct {
    const char *name;
    void (*run)(const operands *o);
    double numbers_moved; // at the least, for each entry
    matrix_kind matrix;
} kernel;

static const kernel KERNELS[] = {
    {"copy", copy, 2},
    {"axpy", axpy, 3},
    {"dot", dot, 2},
    {"dense A x", multiply, 1, DENSE},
    {"dense A' x", multiply, 1, DENSE_TRANSPOSED},
    {"sparse A x", multiply, 2 + 3.0 / ROW_LENGTH, SPARSE},
    {"five statements, fused", fused_chain, 5},
    {"five statements, apart", unfused_chain, 15},
};

// All from one array of positive numbers, so that no sum cancels.
typedef struct {
    int32_t entries, side;
    double *numbers, *results[2];
    fs_csr sparse;
} test_data;

static fs_status make_data(fs_pool *pool, int32_t entries, test_data *data, fs_error *error)
{
    const int32_t rows = entries / ROW_LENGTH, edge = (int32_t)cbrt(rows);
    int32_t *start = FS_NEW(pool, int32_t, rows + 1), *columns = FS_NEW(pool, int32_t, entries);
    double *numbers = FS_NEW(pool, double, entries + 1);
    *data = (test_data){entries,
                        (int32_t)sqrt(entries),
                        numbers,
                        {FS_NEW(pool, double, entries), FS_NEW(pool, double, entries)},
                        {rows, rows, start, columns, numbers}};
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (int32_t i = 0; i <= entries; i++)
        numbers[i] = 0.6 + 0.4 * fs_noise(i);
        // Each point of a grid with its neighbours.
#pragma omp parallel for
    for (int32_t row = 0; row < rows; row++) {
        start[row + 1] = (row + 1) * ROW_LENGTH;
        for (int32_t k = 0; k < ROW_LENGTH; k++)
            columns[row * ROW_LENGTH + k] =
                (row + rows + k % 3 - 1 + edge * (k / 3 % 3 - 1 + edge * (k / 9 - 1))) % rows;
    }
    return FS_OK;
}

static int32_t vector_length(const kernel *k, const test_data *data)
{
    return k->matrix == NO_MATRIX ? data->entries
           : k->matrix == SPARSE  ? data->sparse.rows
                                  : data->side;
}

// The fastest of three rounds, each long enough to time.
static fs_status time_kernel(const kernel *k, const operands *o, double *seconds, fs_error *error)
{
    *seconds = INFINITY;
    for (int round = 0, repeats = 1; round < 3; round++) {
        const double began = fs_seconds();
        for (int i = 0; i < repeats; i++) {
            k->run(o);
            fs_flush(o->device);
        }
        FS_TRY(fs_device_finish(o->device, error));
        *seconds = fmin(*seconds, (fs_seconds() - began) / repeats);
        repeats = (int)fmin(1 + 0.02 / *seconds, 100);
    }
    return FS_OK;
}

// Leaves the result of the first run, and times further ones if `seconds` is given.
static fs_status run_kernel(fs_device *device, const kernel *k, const test_data *data,
                            double *result, double *seconds, fs_error *error)
{
    const int32_t length = vector_length(k, data),
                  work_length = k->run == fused_chain || k->run == unfused_chain ? length : 0;
    fs_matrix *matrix = k->matrix == NO_MATRIX ? NULL
                        : k->matrix == SPARSE
                            ? fs_sparse_new(device, &data->sparse)
                            : fs_dense_new(device, data->side, data->side, data->numbers);
    const operands o = {device,
                        fs_vector_new(device, length, data->numbers),
                        fs_vector_new(device, length, data->numbers + 1),
                        fs_vector_new(device, work_length, NULL),
                        fs_vector_new(device, work_length, NULL),
                        k->matrix == DENSE_TRANSPOSED ? fs_transposed(device, matrix) : matrix,
                        fs_scalar_new(device, 0)};
    k->run(&o);
    FS_TRY(k->run == dot ? fs_scalar_read(device, o.sum, result, error)
                         : fs_vector_read(device, o.y, result, error));
    if (seconds)
        FS_TRY(time_kernel(k, &o, seconds, error));
    void *const made[] = {o.x, o.y, o.u, o.v, o.sum, matrix};
    for (size_t i = 0; i < sizeof made / sizeof *made; i++)
        fs_free(device, made[i]);
    return FS_OK;
}

// Infinite if an entry is not a number.
static double largest_error(int32_t count, const double *found, const double *expected)
{
    double difference = 0, largest = 0;
#pragma omp parallel for reduction(max : difference, largest)
    for (int32_t i = 0; i < count; i++) {
        difference = fmax(difference, isnan(found[i]) ? INFINITY : fabs(found[i] - expected[i]));
        largest = fmax(largest, fabs(expected[i]));
    }
    return difference / largest;
}

static fs_status compare(FILE *out, fs_device *gpu, fs_device *cpu, int32_t entries,
                         fs_error *error)
{
    FS_SCRATCH(scratch);
    test_data data;
    FS_TRY(make_data(&scratch, entries, &data, error));
    fprintf(out, "\n%s against the CPU, with %d entries\n\n  %-24s %13s %9s %8s %10s\n",
            fs_device_name(gpu), entries, "", "largest error", "ms", "GB/s", "of a copy");
    const char *wrong = NULL;
    double copy_rate = 0;
    for (const kernel *k = KERNELS; k < KERNELS + sizeof KERNELS / sizeof *KERNELS; k++) {
        double seconds = 0;
        FS_TRY(run_kernel(gpu, k, &data, data.results[0], &seconds, error));
        FS_TRY(run_kernel(cpu, k, &data, data.results[1], NULL, error));
        const double difference = largest_error(k->run == dot ? 1 : vector_length(k, &data),
                                                data.results[0], data.results[1]),
                     rate = k->numbers_moved * sizeof(float) * entries / seconds;
        copy_rate = k->run == copy ? rate : copy_rate;
        wrong = difference <= ALLOWED_ERROR ? wrong : k->name;
        fprintf(out, "  %-24s %13.1e %9.3f %8.1f %9.0f%%%s\n", k->name, difference, 1e3 * seconds,
                1e-9 * rate, 100 * rate / copy_rate, wrong == k->name ? "  WRONG" : "");
        fflush(out);
    }
    if (wrong)
        return FS_FAIL(error, FS_MACHINE_FAILED,
                       "fesolve: the GPU gets \"%s\" wrong\nUse --backend cpu, update the driver, "
                       "and report this with the table above.",
                       wrong);
    fprintf(out, "\nAll errors are below %g.\n", ALLOWED_ERROR);
    return FS_OK;
}

fs_status fs_test_device(FILE *out, const fs_options *options, fs_error *error)
{
    fs_device *gpu = NULL, *cpu = NULL;
    fs_status status = fs_device_open(FS_BACKEND_GL, &gpu, error);
    if (status == FS_OK)
        status = fs_device_open(FS_BACKEND_CPU, &cpu, error);
    if (status == FS_OK)
        status = compare(out, gpu, cpu,
                         options->test_entries > 0 ? options->test_entries : USUAL_ENTRIES, error);
    fs_device_close(gpu);
    fs_device_close(cpu);
    return status;
}
