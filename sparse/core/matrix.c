#include "sparse/core/matrix.h"

#include "base/numeric/block.h"
#include "base/numeric/host_vector.h"
#include "sparse/core/expression.h"

#include <string.h>

static fs_array host_array(fs_pool *pool, size_t count)
{
    return fs_array_over(FS_NEW(pool, float, count), count);
}

// Rounds the first `width` columns of a block and stores them column by column.
static void round_block(int height, int width, const double *block, size_t row_step,
                        size_t column_step, float *rounded)
{
    for (int j = 0; j < width; j++)
        for (int i = 0; i < height; i++)
            rounded[j * height + i] = (float)block[i * row_step + j * column_step];
}

fs_status fs_matrix_from_blocks(fs_pool *pool, const fs_block_matrix *source, int differenced,
                                fs_matrix *matrix, fs_error *error)
{
    const fs_lists *pattern = &source->pattern;
    const int height = source->height, width = source->width, size = height * width;
    const size_t rows = (size_t)pattern->count, blocks = (size_t)pattern->start[rows];
    *matrix = (fs_matrix){FS_SPARSE,
                          pattern->count,
                          source->column_count,
                          height,
                          width,
                          .values = host_array(pool, blocks * size),
                          .row_start = host_array(pool, rows + 1),
                          .block_columns = host_array(pool, blocks),
                          .differenced = differenced,
                          .row_sums = host_array(pool, rows * height * differenced)};
    FS_CHECK_MEMORY(pool, error);
    memcpy(matrix->row_start.host, pattern->start, (rows + 1) * sizeof(fs_index));

    for (size_t row = 0; row < rows; row++)
        matrix->longest_row =
            FS_MAX(matrix->longest_row, pattern->start[row + 1] - pattern->start[row]);

    float *values = matrix->values.host, *row_sums = matrix->row_sums.host;
    fs_index *columns = matrix->block_columns.host;
#pragma omp parallel for if (blocks * size > FS_SMALLEST_THREADED)
    for (size_t row = 0; row < rows; row++) {
        double sum[FS_MAX_BLOCK];
        memset(sum, 0, (size_t)size * sizeof *sum);
        for (fs_index k = pattern->start[row]; k < pattern->start[row + 1]; k++) {
            const double *block = fs_block(source, k);
            columns[k] = pattern->items[k];
            round_block(height, width, block, width, 1, values + (size_t)k * size);
            for (int i = 0; i < size && differenced > 0; i++)
                sum[i] += block[i];
        }
        round_block(height, differenced, sum, width, 1, row_sums + row * height * differenced);
    }
    return FS_OK;
}

fs_status fs_matrix_from_dense(fs_pool *pool, fs_index rows, fs_index columns, int block_size,
                               const double *entries, size_t row_step, size_t column_step,
                               fs_matrix *matrix, fs_error *error)
{
    const size_t size = (size_t)block_size * block_size;
    *matrix = (fs_matrix){FS_DENSE,   rows,
                          columns,    block_size,
                          block_size, .values = host_array(pool, (size_t)rows * columns * size)};
    FS_CHECK_MEMORY(pool, error);
    float *values = matrix->values.host;
#pragma omp parallel for
    for (fs_index i = 0; i < rows; i++)
        for (fs_index j = 0; j < columns; j++)
            round_block(block_size, block_size,
                        entries + (i * row_step + j * column_step) * block_size, row_step,
                        column_step, values + ((size_t)i * columns + j) * size);
    return FS_OK;
}

fs_status fs_matrix_from_inverses(fs_pool *pool, fs_index rows, int block_size,
                                  const double *blocks, fs_matrix *matrix, fs_error *error)
{
    const size_t size = (size_t)block_size * block_size;
    *matrix = (fs_matrix){FS_BLOCK_DIAGONAL, rows,       rows,
                          block_size,        block_size, .values = host_array(pool, rows * size)};
    FS_CHECK_MEMORY(pool, error);
    float *values = matrix->values.host;
#pragma omp parallel for
    for (fs_index row = 0; row < rows; row++) {
        double inverse[FS_MAX_BLOCK];
        fs_block_invert(block_size, blocks + row * size, inverse);
        round_block(block_size, block_size, inverse, block_size, 1, values + row * size);
    }
    return FS_OK;
}

fs_status fs_matrix_from_elements(fs_pool *pool, int set_count, const fs_elements sets[],
                                  fs_matrix *matrix, fs_error *error)
{
    fs_rounded_set *rounded = FS_NEW(pool, fs_rounded_set, set_count);
    fs_index slots = 0;
    for (int s = 0; s < set_count; s++) {
        const size_t count = (size_t)sets[s].data_start[fs_batch_count(sets[s].layout)] * FS_BATCH;
        const fs_array data = host_array(pool, count);
        FS_CHECK_MEMORY(pool, error);
        rounded[s] = (fs_rounded_set){sets[s], data, slots};
        slots += fs_slot_count(sets[s].layout);
#pragma omp parallel for
        for (size_t i = 0; i < count; i++)
            ((float *)data.host)[i] = (float)sets[s].data[i];
    }
    const fs_layout *nodes = sets->layout;
    *matrix =
        (fs_matrix){FS_ELEMENTS,      nodes->row_count,
                    nodes->row_count, nodes->width,
                    nodes->width,     .set_count = set_count,
                    .sets = rounded,  .slots = {pool, {slots, FS_SLOT}, {slots, nodes->width}}};
    return FS_OK;
}

// Without its values.
static fs_matrix full_matrix(fs_pool *pool, fs_index rows, fs_index columns, bool transposed)
{
    const fs_full_layout layout = fs_full_layout_of(rows, columns, transposed);
    const fs_index entries = transposed ? columns : rows;
    return (fs_matrix){transposed ? FS_FULL_TRANSPOSED : FS_FULL,
                       entries,
                       transposed ? rows : columns,
                       1,
                       1,
                       .slots = fs_work_vector_of(pool, entries * layout.segments, 1),
                       .layout = layout};
}

fs_status fs_matrix_from_rows(fs_pool *pool, fs_index rows, fs_index columns, const double *entries,
                              fs_matrix *matrix, fs_error *error)
{
    *matrix = full_matrix(pool, rows, columns, false);
    const size_t step = (size_t)matrix->layout.quads * FS_QUAD;
    matrix->values = host_array(pool, step * rows);
    FS_CHECK_MEMORY(pool, error);
    float *values = matrix->values.host;
#pragma omp parallel for if (step * rows > FS_SMALLEST_THREADED)
    for (size_t i = 0; i < (size_t)rows; i++)
        for (size_t j = 0; j < (size_t)columns; j++)
            values[i * step + j] = (float)entries[i * columns + j];
    return FS_OK;
}

static fs_status transpose_sparse(fs_pool *pool, const fs_matrix *matrix, fs_matrix *transposed,
                                  fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_block_matrix blocks = {{matrix->rows, matrix->row_start.host, matrix->block_columns.host},
                              matrix->columns,
                              1,
                              1},
                    turned;
    FS_TRY(fs_block_matrix_allocate(&scratch, &blocks, error));
    for (size_t k = 0; k < matrix->values.count; k++)
        blocks.values[k] = ((const float *)matrix->values.host)[k];
    FS_TRY(fs_block_matrix_transpose(&scratch, &blocks, &turned, error));
    return fs_matrix_from_blocks(pool, &turned, 0, transposed, error);
}

fs_status fs_matrix_transpose(fs_pool *pool, fs_matrix *matrix, fs_error *error)
{
    const fs_matrix *stored = matrix->stored ? matrix->stored : matrix;
    fs_matrix *transposed = FS_NEW(pool, fs_matrix, 1);
    FS_CHECK_MEMORY(pool, error);
    if (stored->kind == FS_FULL)
        *transposed = full_matrix(pool, stored->rows, stored->columns, true);
    else
        FS_TRY(transpose_sparse(pool, stored, transposed, error));
    transposed->values.owner = matrix->values.owner;
    transposed->transposed = matrix;
    matrix->transposed = transposed;
    return FS_OK;
}

static bool have_same_indices(const fs_array *a, const fs_array *b)
{
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->host, b->host, a->count * sizeof(fs_index)) == 0);
}

static bool copy_values(fs_device *device, fs_array *array, const fs_array *from)
{
    if (array->count == from->count && array->count > 0)
        memcpy(fs_overwrite(device, array), from->host, array->count * sizeof(float));
    return array->count == from->count;
}

bool fs_matrix_take_values(fs_device *device, fs_matrix *matrix, const fs_matrix *from)
{
    bool fits = matrix->kind == from->kind && matrix->rows == from->rows &&
                matrix->columns == from->columns && matrix->set_count == from->set_count &&
                have_same_indices(&matrix->row_start, &from->row_start) &&
                have_same_indices(&matrix->block_columns, &from->block_columns) &&
                copy_values(device, &matrix->values, &from->values) &&
                copy_values(device, &matrix->row_sums, &from->row_sums);
    for (int s = 0; s < matrix->set_count && fits; s++)
        fits = copy_values(device, &matrix->sets[s].data, &from->sets[s].data);
    for (int p = 0; p < matrix->part_count && fits; p++)
        fits = fs_matrix_take_values(device, &matrix->parts[p], &from->parts[p]);
    return fits;
}

fs_matrix fs_matrix_rows(fs_pool *pool, const fs_matrix *matrix, fs_index first, fs_index count)
{
    if (matrix->kind == FS_FULL) {
        fs_matrix view = full_matrix(pool, count, matrix->columns, false);
        const size_t step = (size_t)view.layout.quads * FS_QUAD;
        view.values = fs_array_over((float *)matrix->values.host + first * step, count * step);
        return view;
    }
    const size_t end = (size_t)first + count,
                 blocks = (size_t)((const fs_index *)matrix->row_start.host)[end];
    fs_matrix view = *matrix;
    view.rows = count;
    view.first_row = first;
    view.values = fs_array_over(matrix->values.host, blocks * matrix->height * matrix->width);
    view.row_start = fs_array_over(matrix->row_start.host, end + 1);
    view.block_columns = fs_array_over(matrix->block_columns.host, blocks);
    view.row_sums =
        fs_array_over(matrix->row_sums.host, end * matrix->height * matrix->differenced);
    return view;
}
