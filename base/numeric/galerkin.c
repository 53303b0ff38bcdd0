// P' A P, row by row. A row of P' A is used at once and never stored, since that matrix would be
// larger than all the others. Only the lower triangle is formed, and then mirrored.
#include "base/numeric/block_matrix.h"
#include "base/numeric/block_product.h"

#include <omp.h>
#include <string.h>

// A sparse row of blocks that is being summed. It is all zeros between rows.
typedef struct {
    fs_index count;
    fs_index *columns; // in order of first use
    fs_index *places;  // of each column, plus one
    double *values;
} row_sum;

typedef struct {
    const fs_block_matrix *r, *a, *p;
    row_sum half, whole; // a row of R A and one of R A P, with their blocks transposed
} galerkin;

// A row of the lower triangle.
typedef struct {
    double *values;
    fs_index *columns;
} kept_row;

FS_SPECIALISED double *block_in(row_sum *sum, fs_index column, size_t size)
{
    const fs_index known = sum->places[column];
    sum->columns[sum->count] = column;
    sum->count += known == 0;
    const fs_index place = sum->places[column] = known ? known : sum->count;
    return sum->values + (size_t)(place - 1) * size;
}

// With transposed blocks, both products have rows as wide as the coarse blocks.
FS_SPECIALISED void sum_shaped_row(galerkin *g, fs_index row, int fine, int coarse)
{
    const fs_lists r = g->r->pattern, a = g->a->pattern, p = g->p->pattern;
    const size_t size = (size_t)fine * coarse;
    row_sum half = g->half, whole = g->whole;
    double turned[FS_MAX_BLOCK], left[FS_MAX_BLOCK];
    for (fs_index k = r.start[row]; k < r.start[row + 1]; k++) {
        fs_transpose_block(coarse, fine, g->r->values + k * size, turned);
        for (fs_index n = a.start[r.items[k]], end = a.start[r.items[k] + 1]; n < end; n++) {
            fs_transpose_block(fine, fine, g->a->values + (size_t)n * fine * fine, left);
            fs_add_block_product(fine, fine, coarse, left, turned,
                                 block_in(&half, a.items[n], size));
        }
    }
    for (fs_index k = 0; k < half.count; k++) {
        const fs_index column = half.columns[k], end = p.start[column + 1];
        for (fs_index n = p.start[column]; n < end && p.items[n] <= row; n++) {
            fs_transpose_block(fine, coarse, g->p->values + n * size, left);
            fs_add_block_product(coarse, fine, coarse, left, half.values + k * size,
                                 block_in(&whole, p.items[n], (size_t)coarse * coarse));
        }
        half.places[column] = 0;
    }
    memset(half.values, 0, half.count * size * sizeof *half.values);
    g->whole.count = whole.count;
}

FS_SIMD_CLONES static void sum_row(galerkin *g, fs_index row)
{
    const int fine = g->p->height, coarse = g->p->width;
    if (fine == 3 && coarse == 6)
        sum_shaped_row(g, row, 3, 6);
    else if (fine == 6 && coarse == 6)
        sum_shaped_row(g, row, 6, 6);
    else if (fine == 3 && coarse == 3)
        sum_shaped_row(g, row, 3, 3);
    else if (fine == 1 && coarse == 1)
        sum_shaped_row(g, row, 1, 1);
    else
        sum_shaped_row(g, row, fine, coarse);
}

// Moves the whole row out of its sum. Returns its length; a failure marks the pool.
static fs_index keep_row(fs_pool *pool, int order, row_sum *sum, kept_row *kept)
{
    const fs_index count = sum->count;
    const size_t size = (size_t)order * order;
    kept->values = count > 0 ? FS_NEW(pool, double, (size + 1) * count) : NULL;
    kept->columns = kept->values ? (fs_index *)(kept->values + size * count) : NULL;
    fs_indices_sort(sum->columns, count);
    for (fs_index k = 0; k < count; k++) {
        fs_index *place = &sum->places[sum->columns[k]];
        if (kept->values) {
            kept->columns[k] = sum->columns[k];
            fs_transpose_block(order, order, sum->values + (*place - 1) * size,
                               kept->values + k * size);
        }
        *place = 0;
    }
    memset(sum->values, 0, count * size * sizeof *sum->values);
    sum->count = 0;
    return count;
}

// Of the rows of R A.
static size_t bound_length(const fs_lists *r, const fs_lists *a)
{
    size_t most = 0;
#pragma omp parallel for reduction(max : most)
    for (fs_index row = 0; row < r->count; row++) {
        size_t length = 0;
        for (fs_index k = r->start[row]; k < r->start[row + 1]; k++)
            length += (size_t)(a->start[r->items[k] + 1] - a->start[r->items[k]]);
        most = FS_MAX(most, length);
    }
    return FS_MIN(most, (size_t)a->count);
}

static row_sum make_sum(fs_pool *pool, fs_index columns, size_t length, int block_size)
{
    return (row_sum){0, FS_NEW(pool, fs_index, length + 1), FS_NEW(pool, fs_index, columns),
                     FS_NEW(pool, double, length *block_size)};
}

// Sets the rows' lengths in `lower`.
static fs_status sum_rows(fs_pool *pool, galerkin given, fs_lists *lower, kept_row rows[],
                          fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_block_matrix *p = given.p;
    const fs_index *start = p->pattern.start;
    fs_index longest = 0;
    for (fs_index row = 0; row < p->pattern.count; row++)
        longest = FS_MAX(longest, start[row + 1] - start[row]);
    const size_t half = bound_length(&given.r->pattern, &given.a->pattern),
                 whole = FS_MIN(half * longest, (size_t)p->column_count);
    galerkin *all = FS_NEW(&scratch, galerkin, omp_get_max_threads());
    if (!all)
        return FS_OUT_OF_MEMORY(error);
    for (int thread = 0; thread < omp_get_max_threads(); thread++) {
        all[thread] = given;
        all[thread].half = make_sum(&scratch, p->pattern.count, half, p->height * p->width);
        all[thread].whole = make_sum(&scratch, p->column_count, whole, p->width * p->width);
    }
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel
    {
        galerkin own = all[omp_get_thread_num()];
#pragma omp for schedule(dynamic, 4 + lower->count / 2048)
        for (fs_index row = 0; row < lower->count; row++) {
            sum_row(&own, row);
            lower->start[row + 1] = keep_row(pool, p->width, &own.whole, &rows[row]);
        }
    }
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

static fs_index length_of(const fs_lists *lists, fs_index i)
{
    return lists->start[i + 1] - lists->start[i];
}

// A row of the transpose begins with the diagonal, if that is there.
static fs_status join_triangles(fs_pool *pool, const fs_lists *lower, const fs_lists *upper,
                                const kept_row rows[], fs_block_matrix *matrix, fs_error *error)
{
    fs_lists *pattern = &matrix->pattern;
    *pattern = (fs_lists){lower->count, FS_NEW(pool, fs_index, lower->count + 1)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index row = 0; row < pattern->count; row++)
        pattern->start[row + 1] =
            length_of(lower, row) + length_of(upper, row) -
            (length_of(upper, row) > 0 && upper->items[upper->start[row]] == row);
    FS_TRY(fs_lists_allocate_items(pool, pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, matrix, error));
#pragma omp parallel for
    for (fs_index row = 0; row < pattern->count; row++) {
        const size_t below = (size_t)length_of(lower, row), above = (size_t)length_of(upper, row);
        memcpy(pattern->items + pattern->start[row + 1] - above, upper->items + upper->start[row],
               above * sizeof(fs_index));
        if (below == 0)
            continue;
        memcpy(pattern->items + pattern->start[row], rows[row].columns, below * sizeof(fs_index));
        memcpy(fs_block(matrix, pattern->start[row]), rows[row].values,
               below * matrix->height * matrix->width * sizeof(double));
    }
    fs_block_matrix_mirror(matrix);
    return FS_OK;
}

fs_status fs_block_matrix_galerkin(fs_pool *pool, const fs_block_matrix *restriction,
                                   const fs_block_matrix *matrix,
                                   const fs_block_matrix *interpolation, fs_block_matrix *coarse,
                                   fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index count = interpolation->column_count;
    fs_lists lower = {count, FS_NEW(&scratch, fs_index, count + 1)}, upper;
    kept_row *rows = FS_NEW(&scratch, kept_row, count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(sum_rows(&scratch, (galerkin){restriction, matrix, interpolation}, &lower, rows, error));
    FS_TRY(fs_lists_allocate_items(&scratch, &lower, error));
    for (fs_index row = 0; row < count; row++)
        for (fs_index k = 0; k < length_of(&lower, row); k++)
            lower.items[lower.start[row] + k] = rows[row].columns[k];
    FS_TRY(fs_lists_transpose(&scratch, &lower, count, &upper, NULL, error));
    *coarse = (fs_block_matrix){.column_count = count, interpolation->width, interpolation->width};
    return join_triangles(pool, &lower, &upper, rows, coarse, error);
}
