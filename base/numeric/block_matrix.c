#include "base/numeric/block_matrix.h"

#include "base/numeric/block_product.h"
#include "base/numeric/host_vector.h"

#include <omp.h>
#include <string.h>

fs_status fs_block_matrix_allocate(fs_pool *pool, fs_block_matrix *matrix, fs_error *error)
{
    const size_t blocks = (size_t)fs_list_start(&matrix->pattern, matrix->pattern.count);
    matrix->values = FS_NEW(pool, double, blocks *(size_t)(matrix->height * matrix->width));
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

fs_status fs_block_matrix_transpose(fs_pool *pool, const fs_block_matrix *matrix,
                                    fs_block_matrix *transpose, fs_error *error)
{
    const int height = matrix->height, width = matrix->width;
    *transpose =
        (fs_block_matrix){.column_count = matrix->pattern.count, .height = width, .width = height};
    fs_index *origins = NULL;
    FS_TRY(fs_lists_transpose(pool, &matrix->pattern, matrix->column_count, &transpose->pattern,
                              &origins, error));
    FS_TRY(fs_block_matrix_allocate(pool, transpose, error));
    const fs_index blocks = transpose->pattern.start[matrix->column_count];
#pragma omp parallel for if ((size_t)blocks * height * width > FS_SMALLEST_THREADED)
    for (fs_index k = 0; k < blocks; k++)
        fs_transpose_block(height, width, fs_block(matrix, origins[k]), fs_block(transpose, k));
    fs_release(pool, origins);
    return FS_OK;
}

typedef struct {
    const fs_block_matrix *left, *right;
    fs_block_matrix *product;
    fs_index *positions; // in the product's current row, by column
} multiplication;

FS_SPECIALISED void multiply_shaped_row(const multiplication *m, fs_index row, int height,
                                        int depth, int width)
{
    const fs_lists left = m->left->pattern, right = m->right->pattern;
    const double *a = m->left->values, *b = m->right->values;
    double *c = m->product->values;
    const fs_index *positions = m->positions;
    for (fs_index k = left.start[row], stop = left.start[row + 1]; k < stop; k++) {
        const fs_index end = right.start[left.items[k] + 1];
        for (fs_index n = right.start[left.items[k]]; n < end; n++)
            fs_add_block_product(height, depth, width, a + (size_t)k * height * depth,
                                 b + (size_t)n * depth * width,
                                 c + (size_t)positions[right.items[n]] * height * width);
    }
}

FS_SIMD_CLONES static void multiply_row(const multiplication *m, fs_index row)
{
    const fs_lists *pattern = &m->product->pattern;
    for (fs_index k = pattern->start[row]; k < pattern->start[row + 1]; k++)
        m->positions[pattern->items[k]] = k;

    const int height = m->left->height, depth = m->left->width, width = m->right->width;
    if (height == 3 && depth == 3 && width == 6)
        multiply_shaped_row(m, row, 3, 3, 6);
    else if (height == 3 && depth == 3 && width == 3)
        multiply_shaped_row(m, row, 3, 3, 3);
    else if (height == 6 && depth == 6 && width == 6)
        multiply_shaped_row(m, row, 6, 6, 6);
    else if (height * depth * width == 1)
        multiply_shaped_row(m, row, 1, 1, 1);
    else
        multiply_shaped_row(m, row, height, depth, width);
}

fs_status fs_block_matrix_multiply(fs_pool *pool, const fs_block_matrix *left,
                                   const fs_block_matrix *right, fs_block_matrix *product,
                                   fs_error *error)
{
    FS_SCRATCH(scratch);
    *product = (fs_block_matrix){
        .column_count = right->column_count, .height = left->height, .width = right->width};
    FS_TRY(fs_lists_compose(pool, &left->pattern, &right->pattern, right->column_count,
                            &product->pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, product, error));
    const size_t stride = (size_t)right->column_count + 16;
    fs_index *positions = FS_NEW(&scratch, fs_index, (size_t)omp_get_max_threads() * stride);
    FS_CHECK_MEMORY(&scratch, error);

#pragma omp parallel
    {
        const multiplication m = {left, right, product,
                                  positions + (size_t)omp_get_thread_num() * stride};
#pragma omp for schedule(guided)
        for (fs_index row = 0; row < left->pattern.count; row++)
            multiply_row(&m, row);
    }
    return FS_OK;
}

void fs_block_matrix_mirror(fs_block_matrix *matrix)
{
    const fs_lists *pattern = &matrix->pattern;
#pragma omp parallel for
    for (fs_index row = 0; row < pattern->count; row++)
        for (fs_index k = pattern->start[row]; k < pattern->start[row + 1]; k++)
            if (pattern->items[k] > row)
                fs_transpose_block(
                    matrix->height, matrix->width,
                    fs_block(matrix, fs_block_position(pattern, pattern->items[k], row)),
                    fs_block(matrix, k));
}

double *fs_block_matrix_diagonal(fs_pool *pool, const fs_block_matrix *matrix)
{
    const size_t size = (size_t)matrix->height * (size_t)matrix->width;
    double *diagonal = FS_NEW(pool, double, (size_t)matrix->pattern.count *size);
    if (!diagonal)
        return NULL;
#pragma omp parallel for
    for (fs_index row = 0; row < matrix->pattern.count; row++)
        memcpy(diagonal + (size_t)row * size,
               fs_block(matrix, fs_block_position(&matrix->pattern, row, row)),
               size * sizeof(double));
    return diagonal;
}
