#include "sparse/core/inactive.h"

#include "base/numeric/block.h"

#include <string.h>

static const double *diagonal_block(const fs_block_matrix *matrix, fs_index row)
{
    return fs_block(matrix, fs_block_position(&matrix->pattern, row, row));
}

// block += (I - projector) * its largest entry
static void stiffen(int size, const double *projector, double *block)
{
    double largest = 0;
    for (int i = 0; i < size; i++)
        largest = FS_MAX(largest, block[i * size + i]);
    for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++)
            block[i * size + j] +=
                ((i == j) - projector[i * size + j]) * (largest > 0 ? largest : 1);
}

fs_status fs_inactive_find(fs_pool *pool, const fs_block_matrix *matrix, fs_inactive *inactive,
                           fs_error *error)
{
    const int size = matrix->height;
    double projector[FS_MAX_BLOCK];
    *inactive = (fs_inactive){.size = size, .rows = FS_NEW(pool, fs_index, matrix->pattern.count)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index row = 0; row < matrix->pattern.count; row++)
        if (fs_block_range_projector(size, diagonal_block(matrix, row), projector))
            inactive->rows[inactive->count++] = row;

    const size_t entries = (size_t)size * size;
    inactive->projectors = FS_NEW(pool, double, entries * inactive->count);
    inactive->stiffened = FS_NEW(pool, double, entries * inactive->count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < inactive->count; i++) {
        double *block = inactive->stiffened + entries * i,
               *kept = inactive->projectors + entries * i;
        memcpy(block, diagonal_block(matrix, inactive->rows[i]), entries * sizeof *block);
        fs_block_range_projector(size, block, kept);
        stiffen(size, kept, block);
    }
    return FS_OK;
}

void fs_inactive_project(const fs_inactive *inactive, double *vector)
{
    const int size = inactive->size;
    for (fs_index i = 0; i < inactive->count; i++) {
        double *row = vector + (size_t)inactive->rows[i] * size;
        fs_block_multiply(size, size, 1, inactive->projectors + (size_t)i * size * size, row, row);
    }
}
