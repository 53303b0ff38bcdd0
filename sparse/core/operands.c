// Scalars, vectors and matrices from a caller's arrays. Each has a pool of its own.
#include "base/numeric/host_vector.h"
#include "sparse/core/csr.h"
#include "sparse/core/device.h"
#include "sparse/core/sharing.h"

#include <float.h>
#include <stdlib.h>

struct fs_operand {
    struct fs_operand *older;
    fs_pool pool;
    void *made; // in the pool
};

static void run_out_of_memory(fs_device *device)
{
    fs_error error;
    fs_device_fail(device, FS_OUT_OF_MEMORY(&error), &error);
}

static struct fs_operand *begin(fs_device *device, size_t size)
{
    struct fs_operand *operand = device->status == FS_OK ? calloc(1, sizeof *operand) : NULL;
    if (operand) {
        operand->older = device->newest_operand;
        device->newest_operand = operand;
        operand->made = fs_allocate(&operand->pool, 1, size);
    }
    if (device->status == FS_OK && !(operand && operand->made))
        run_out_of_memory(device);
    return device->status == FS_OK ? operand : NULL;
}

static void free_operand(struct fs_operand **link)
{
    struct fs_operand *operand = *link;
    *link = operand->older;
    fs_pool_release(&operand->pool);
    free(operand);
}

// What the newest operand holds, or NULL if making it has failed.
static void *end(fs_device *device, fs_array *values)
{
    values->owner = device;
    if (device->status == FS_OK && fs_pool_failed(&device->newest_operand->pool))
        run_out_of_memory(device);
    if (device->status == FS_OK)
        return device->newest_operand->made;
    free_operand(&device->newest_operand);
    return NULL;
}

void fs_free(fs_device *device, void *operand)
{
    struct fs_operand **link = &device->newest_operand;
    while (*link && (*link)->made != operand)
        link = &(*link)->older;
    if (!*link)
        return;
    fs_device_drop(device, &(*link)->pool);
    free_operand(link);
}

void fs_free_operands(fs_device *device)
{
    while (device->newest_operand)
        free_operand(&device->newest_operand);
}

static bool fits_float(fs_device *device, size_t count, const double *values)
{
    if (!fs_device_require(device, values || count == 0, "the values are NULL"))
        return false;
    const double largest = fs_largest_magnitude(count, values);
    return fs_device_require(device, largest == 0 || (largest >= FLT_MIN && largest <= FLT_MAX),
                             "the values are not finite, or outside the range of float\n"
                             "Scale them so that the largest lies between 1.2e-38 and 3.4e38.");
}

static void write_array(fs_device *device, fs_array *array, const double *values)
{
    if (!fs_device_may_use(device, array) || !fits_float(device, array->count, values))
        return;
    float *rounded = fs_overwrite(device, array);
#pragma omp parallel for if (array->count > FS_SMALLEST_THREADED)
    for (size_t i = 0; i < array->count; i++)
        rounded[i] = (float)values[i];
}

static fs_status read_array(fs_device *device, fs_array *array, double *values, fs_error *error)
{
    if (!array || !values) {
        fs_device_require(device, false, "what is to be read, or the room for it, is NULL");
        return fs_device_status(device, error);
    }
    fs_device_may_use(device, array);
    FS_TRY(fs_read(device, array, error));
    const float *rounded = array->host;
#pragma omp parallel for if (array->count > FS_SMALLEST_THREADED)
    for (size_t i = 0; i < array->count; i++)
        values[i] = rounded[i];
    return FS_OK;
}

void fs_scalar_write(fs_device *device, fs_scalar *scalar, double value)
{
    if (fs_device_require(device, scalar, "the scalar is NULL"))
        write_array(device, &scalar->values, &value);
}

void fs_vector_write(fs_device *device, fs_vector *vector, const double *values)
{
    if (fs_device_require(device, vector, "the vector is NULL"))
        write_array(device, &vector->values, values);
}

fs_status fs_scalar_read(fs_device *device, fs_scalar *scalar, double *value, fs_error *error)
{
    return read_array(device, scalar ? &scalar->values : NULL, value, error);
}

fs_status fs_vector_read(fs_device *device, fs_vector *vector, double *values, fs_error *error)
{
    return read_array(device, vector ? &vector->values : NULL, values, error);
}

fs_scalar *fs_scalar_new(fs_device *device, double value)
{
    struct fs_operand *operand = begin(device, sizeof(fs_scalar));
    if (!operand)
        return NULL;
    fs_scalar *scalar = operand->made;
    *scalar = fs_scalar_create(&operand->pool, 1);
    scalar = end(device, &scalar->values);
    fs_scalar_write(device, scalar, value);
    return device->status == FS_OK ? scalar : NULL;
}

fs_vector *fs_vector_new(fs_device *device, int32_t length, const double *values)
{
    fs_device_require(device, length >= 0, "a vector's length is negative");
    struct fs_operand *operand = begin(device, sizeof(fs_vector));
    if (!operand)
        return NULL;
    fs_vector *vector = operand->made;
    *vector = fs_vector_create(&operand->pool, length, 1, 1);
    vector = end(device, &vector->values);
    if (values)
        fs_vector_write(device, vector, values);
    return device->status == FS_OK ? vector : NULL;
}

fs_matrix *fs_dense_new(fs_device *device, int32_t rows, int32_t columns, const double *by_rows)
{
    if (fs_device_require(device, rows >= 0 && columns >= 0, "a matrix's size is negative"))
        fits_float(device, (size_t)rows * (size_t)columns, by_rows);
    struct fs_operand *operand = begin(device, sizeof(fs_matrix));
    if (!operand)
        return NULL;
    fs_matrix *made = operand->made;
    fs_error error;
    fs_device_fail(
        device, fs_matrix_from_rows(&operand->pool, rows, columns, by_rows, made, &error), &error);
    return end(device, &made->values);
}

fs_matrix *fs_sparse_new(fs_device *device, const fs_csr *matrix)
{
    fs_error error;
    fs_device_fail(device, fs_csr_check(matrix, &error), &error);
    if (device->status == FS_OK)
        fits_float(device, (size_t)matrix->row_start[matrix->rows], matrix->values);
    struct fs_operand *operand = begin(device, sizeof(fs_matrix));
    if (!operand)
        return NULL;
    const fs_block_matrix view = {
        {matrix->rows, (fs_index *)matrix->row_start, (fs_index *)matrix->column_indices},
        matrix->columns,
        1,
        1,
        (double *)matrix->values};
    fs_matrix *made = operand->made;
    fs_device_fail(device, fs_matrix_from_blocks(&operand->pool, &view, 0, made, &error), &error);
    return end(device, &made->values);
}

static fs_pool *pool_of(fs_device *device, const fs_matrix *matrix)
{
    struct fs_operand *operand = device->newest_operand;
    while (operand && !fs_pool_owns(&operand->pool, matrix))
        operand = operand->older;
    return fs_device_require(device, operand, "the matrix was not made on this device")
               ? &operand->pool
               : NULL;
}

fs_matrix *fs_transposed(fs_device *device, fs_matrix *matrix)
{
    fs_pool *pool = pool_of(device, matrix);
    fs_error error;
    if (pool && !matrix->transposed)
        fs_device_fail(device, fs_matrix_transpose(pool, matrix, &error), &error);
    return pool && device->status == FS_OK ? matrix->transposed : NULL;
}

double fs_share_rows(fs_device *device, fs_matrix *matrix, double cpu_share)
{
    fs_pool *pool = pool_of(device, matrix);
    fs_error error;
    if (pool)
        fs_device_fail(device, fs_matrix_share(pool, device, matrix, &cpu_share, &error), &error);
    return device->status == FS_OK ? cpu_share : 0;
}
