#include "sparse/core/csr.h"

#include "base/numeric/host_vector.h"
#include "base/numeric/noise.h"

#include <math.h>
#include <string.h>

fs_status fs_csr_check(const fs_csr *matrix, fs_error *error)
{
    if (!matrix || matrix->rows < 0 || matrix->columns < 0 || !matrix->row_start)
        return FS_FAIL(error, FS_BAD_INPUT, "a sparse matrix has a negative size or no row_start");
    const int32_t *start = matrix->row_start;
    if (start[0] != 0)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "row_start[0] is %d\nCount positions and columns from 0.", start[0]);
    for (int32_t row = 0; row < matrix->rows; row++)
        if (start[row + 1] < start[row])
            return FS_FAIL(error, FS_BAD_INPUT,
                           "row_start falls from %d to %d after row %d\nGive each row's first "
                           "position, and last the number of entries.",
                           start[row], start[row + 1], row);
    const int32_t count = start[matrix->rows], *columns = matrix->column_indices;
    if (count > 0 && (!columns || !matrix->values))
        return FS_FAIL(error, FS_BAD_INPUT, "a sparse matrix's indices or values are NULL");
    const int32_t first_wrong = fs_first_outside(columns, count, matrix->columns);
    if (first_wrong < count)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "column_indices[%d] is %d, and the matrix has %d columns\nCount from 0.",
                       first_wrong, columns[first_wrong], matrix->columns);
    return FS_OK;
}

fs_status fs_check_near_null_space(int count, size_t length, const double *vectors, fs_error *error)
{
    if (count < 0 || count > FS_MAX_WIDTH || (count > 0 && !vectors) ||
        !isfinite(fs_largest_magnitude(count * length, vectors)))
        return FS_FAIL(error, FS_BAD_INPUT,
                       "the near-null space of %d vectors cannot be used\nGive at most %d, with "
                       "finite entries.",
                       count, FS_MAX_WIDTH);
    return FS_OK;
}

static fs_status find_block_pattern(fs_pool *pool, const fs_csr *matrix, int size,
                                    fs_lists *pattern, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index rows = matrix->rows, *start = matrix->row_start;
    if (start[rows] > INT32_MAX - rows)
        return FS_FAIL(error, FS_BAD_INPUT,
                       "the matrix has too many entries\nWith one more for each row, they must be "
                       "fewer than 2^31.");
    fs_lists members = {rows / size, .items = FS_NEW(&scratch, fs_index, rows), .length = size},
             columns = {rows, FS_NEW(&scratch, fs_index, rows + 1),
                        FS_NEW(&scratch, fs_index, start[rows] + rows)};
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index row = 0; row < rows; row++) {
        members.items[row] = row;
        columns.start[row + 1] = start[row + 1] + row + 1;
        for (fs_index k = start[row]; k < start[row + 1]; k++)
            columns.items[k + row] = matrix->column_indices[k] / size;
        columns.items[start[row + 1] + row] = row / size;
    }
    return fs_lists_compose(pool, &members, &columns, rows / size, pattern, error);
}

fs_status fs_csr_to_blocks(fs_pool *pool, const fs_csr *matrix, int size, fs_block_matrix *blocks,
                           fs_error *error)
{
    *blocks = (fs_block_matrix){.column_count = matrix->rows / size, size, size};
    FS_TRY(find_block_pattern(pool, matrix, size, &blocks->pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, blocks, error));
#pragma omp parallel for
    for (fs_index row = 0; row < matrix->rows; row++)
        for (fs_index k = matrix->row_start[row]; k < matrix->row_start[row + 1]; k++) {
            const fs_index column = matrix->column_indices[k];
            fs_block(blocks, fs_block_position(&blocks->pattern, row / size,
                                               column / size))[row % size * size + column % size] +=
                matrix->values[k];
        }
    return FS_OK;
}

int fs_csr_block_size(const fs_csr *matrix)
{
    enum { SAMPLES = 200, LONGEST = 2000 };
    int groups[FS_MAX_WIDTH + 1] = {0}; // for each size, the blocks that the rows touch
    for (int sample = 0; sample < SAMPLES; sample++) {
        const fs_index row = fs_random_index(sample, matrix->rows),
                       count = matrix->row_start[row + 1] - matrix->row_start[row];
        if (count == 0 || count > LONGEST)
            continue;
        fs_index columns[LONGEST];
        memcpy(columns, matrix->column_indices + matrix->row_start[row], count * sizeof *columns);
        fs_indices_sort(columns, count);
        for (int size = 1; size <= FS_MAX_WIDTH; size++)
            for (fs_index k = 0; k < count; k++)
                groups[size] += k == 0 || columns[k] / size != columns[k - 1] / size;
    }
    // On a grid of scalars, pairs are up to 75 % full and triples 60 %.
    int best = 1;
    double best_fill = 0.65;
    for (int size = 2; size <= FS_MAX_WIDTH && groups[1] > 0; size++) {
        const double fill = (double)groups[1] / (size * groups[size]);
        if (matrix->rows % size == 0 && fill >= (size == 2 ? 0.85 : best_fill))
            best = size, best_fill = fill;
    }
    return best;
}
