#include "base/numeric/block_matrix.h"

#include <string.h>

// Walks two ascending rows together. With `sum` NULL it only counts.
static fs_index merge_row(const fs_block_matrix *left, double factor, const fs_block_matrix *right,
                          fs_index row, fs_block_matrix *sum)
{
    const fs_lists *a = &left->pattern, *b = &right->pattern;
    const int size = left->height * left->width;
    fs_index i = a->start[row], j = b->start[row], count = 0;
    for (; i < a->start[row + 1] || j < b->start[row + 1]; count++) {
        const fs_index in_left = i < a->start[row + 1] ? a->items[i] : INT32_MAX;
        const fs_index in_right = j < b->start[row + 1] ? b->items[j] : INT32_MAX;
        if (sum) {
            const fs_index position = sum->pattern.start[row] + count;
            sum->pattern.items[position] = FS_MIN(in_left, in_right);
            for (int k = 0; k < size; k++)
                fs_block(sum, position)[k] =
                    (in_left <= in_right ? fs_block(left, i)[k] : 0) +
                    (in_right <= in_left ? factor * fs_block(right, j)[k] : 0);
        }
        i += in_left <= in_right;
        j += in_right <= in_left;
    }
    return count;
}

fs_status fs_block_matrix_add(fs_pool *pool, const fs_block_matrix *left, double factor,
                              const fs_block_matrix *right, fs_block_matrix *sum, fs_error *error)
{
    const fs_index rows = left->pattern.count;
    fs_block_matrix made = {
        {rows, FS_NEW(pool, fs_index, rows + 1)}, left->column_count, left->height, left->width};
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index row = 0; row < rows; row++)
        made.pattern.start[row + 1] = merge_row(left, factor, right, row, NULL);
    FS_TRY(fs_lists_allocate_items(pool, &made.pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, &made, error));
#pragma omp parallel for
    for (fs_index row = 0; row < rows; row++)
        merge_row(left, factor, right, row, &made);
    *sum = made;
    return FS_OK;
}

fs_status fs_block_matrix_identity(fs_pool *pool, fs_index rows, int size,
                                   fs_block_matrix *identity, fs_error *error)
{
    fs_index *counting = FS_NEW(pool, fs_index, rows + 1);
    *identity = (fs_block_matrix){{rows, counting, counting},
                                  rows,
                                  size,
                                  size,
                                  FS_NEW(pool, double, (size_t)rows *size *size)};
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index row = 0; row < rows; row++) {
        counting[row + 1] = row + 1;
        for (int i = 0; i < size; i++)
            fs_block(identity, row)[i * size + i] = 1;
    }
    return FS_OK;
}

fs_status fs_block_matrix_take_rows(fs_pool *pool, const fs_block_matrix *matrix,
                                    const fs_index *rows, fs_index count, fs_block_matrix *taken,
                                    fs_error *error)
{
    const fs_lists *from = &matrix->pattern;
    *taken = (fs_block_matrix){{count, FS_NEW(pool, fs_index, count + 1)},
                               matrix->column_count,
                               matrix->height,
                               matrix->width};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < count; i++)
        taken->pattern.start[i + 1] =
            rows[i] < 0 ? 0 : from->start[rows[i] + 1] - from->start[rows[i]];
    FS_TRY(fs_lists_allocate_items(pool, &taken->pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, taken, error));
#pragma omp parallel for
    for (fs_index i = 0; i < count; i++) {
        const fs_index first = taken->pattern.start[i];
        const size_t length = (size_t)(taken->pattern.start[i + 1] - first);
        if (length == 0)
            continue;
        memcpy(taken->pattern.items + first, from->items + from->start[rows[i]],
               length * sizeof(fs_index));
        memcpy(fs_block(taken, first), fs_block(matrix, from->start[rows[i]]),
               length * matrix->height * matrix->width * sizeof(double));
    }
    return FS_OK;
}

void fs_block_matrix_accumulate(const fs_block_matrix *matrix, double factor, const double *x,
                                double *y)
{
    const fs_lists *pattern = &matrix->pattern;
    const size_t height = (size_t)matrix->height, width = (size_t)matrix->width;
#pragma omp parallel for schedule(static, 256)
    for (fs_index row = 0; row < pattern->count; row++) {
        if (pattern->start[row] == pattern->start[row + 1])
            continue;
        double sums[FS_MAX_WIDTH] = {0};
        for (fs_index k = pattern->start[row]; k < pattern->start[row + 1]; k++)
            for (size_t i = 0; i < height; i++)
                for (size_t j = 0; j < width; j++)
                    sums[i] +=
                        fs_block(matrix, k)[i * width + j] * x[pattern->items[k] * width + j];
        for (size_t i = 0; i < height; i++)
            y[row * height + i] += factor * sums[i];
    }
}

fs_status fs_add_any_matrix(fs_pool *pool, fs_block_matrix *sum, double factor,
                            const fs_block_matrix *term, fs_error *error)
{
    if (!term->values)
        return FS_OK;
    return sum->values ? fs_block_matrix_add(pool, sum, factor, term, sum, error)
                       : fs_block_matrix_add(pool, term, factor - 1, term, sum, error);
}
