#include "sparse/core/scaling.h"

#include "base/numeric/host_vector.h"

#include <math.h>

// Rows whose sizes differ by less than this are taken for a model's own contrasts. Scaling those
// would spoil the smoothness that multigrid and the difference form rely on.
static const double WIDEST_RANGE = 1 << 20;
static const double ASYMMETRY_OF_ROUNDING = 1e-12;
enum { MOST_SWEEPS = 200 };

static double power_of_two(double x)
{
    return ldexp(1, ilogb(x));
}

static bool is_narrow(fs_index count, const double *sizes)
{
    const double least = fs_largest_magnitude((size_t)count, sizes) / WIDEST_RANGE;
    fs_index i = 0;
    while (i < count && fabs(sizes[i]) >= least)
        i++;
    return i == count;
}

static void examine(const fs_block_matrix *a, const double *diagonal, fs_scaling *scaling)
{
    const fs_lists *pattern = &a->pattern;
    bool full = true, definite = true, mirrored = true;
#pragma omp parallel for reduction(&& : full, definite, mirrored)
    for (fs_index i = 0; i < pattern->count; i++) {
        full = full && diagonal[i] != 0;
        const double root = sqrt(fabs(diagonal[i]));
        for (fs_index k = pattern->start[i]; k < pattern->start[i + 1] && definite; k++) {
            const fs_index j = pattern->items[k], mirror = fs_block_position(pattern, j, i);
            const bool has_mirror = pattern->items[mirror] == i;
            const double own = copysign(1, diagonal[i]) * a->values[k],
                         other = has_mirror ? copysign(1, diagonal[j]) * a->values[mirror] : 0,
                         bound = root * sqrt(fabs(diagonal[j]));
            definite =
                i == j || (fabs(own) < bound && fabs(own - other) <= ASYMMETRY_OF_ROUNDING * bound);
            mirrored = mirrored && has_mirror && own == other;
        }
    }
    scaling->has_full_diagonal = full;
    scaling->may_be_definite = full && definite;
    scaling->is_mirrored = full && definite && mirrored;
}

// sums = |A| factors
static void sum_rows(const fs_block_matrix *a, const double *factors, double *sums)
{
#pragma omp parallel for
    for (fs_index i = 0; i < a->pattern.count; i++) {
        sums[i] = 0;
        for (fs_index k = a->pattern.start[i]; k < a->pattern.start[i + 1]; k++)
            sums[i] += fabs(a->values[k]) * factors[a->pattern.items[k]];
    }
}

static fs_status refuse_empty(const char *kind, fs_index count, const double *sums, fs_error *error)
{
    for (fs_index i = 0; i < count; i++)
        if (sums[i] == 0)
            return FS_FAIL(error, FS_NO_ANSWER,
                           "the matrix is singular: %s %d, counting from 1, holds only zeros\n"
                           "Remove that unknown, or give it a diagonal entry.",
                           kind, i + 1);
    return FS_OK;
}

// Sinkhorn and Knopp: rows and columns in turn get sums of 1, until both nearly have.
static fs_status balance(const fs_block_matrix *a, fs_scaling *scaling, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index n = a->pattern.count;
    double *rows = scaling->rows, *columns = scaling->columns, *sums = FS_NEW(&scratch, double, n);
    fs_block_matrix transposed;
    FS_TRY(fs_block_matrix_transpose(&scratch, a, &transposed, error));
    FS_CHECK_MEMORY(&scratch, error);
    sum_rows(a, columns, rows);
    sum_rows(&transposed, columns, sums);
    FS_TRY(refuse_empty("row", n, rows, error));
    FS_TRY(refuse_empty("column", n, sums, error));
    scaling->is_uniform = is_narrow(n, rows) && is_narrow(n, sums);
    bool balanced = scaling->is_uniform;
    for (int sweep = 0; sweep < MOST_SWEEPS && !balanced; sweep++) {
        sum_rows(a, columns, rows);
        for (fs_index i = 0; i < n; i++)
            rows[i] = 1 / rows[i];
        sum_rows(&transposed, rows, sums);
        balanced = true;
        for (fs_index i = 0; i < n; i++) {
            balanced &= fabs(columns[i] * sums[i] - 1) < 0.05;
            columns[i] = 1 / sums[i];
        }
    }
    return FS_OK;
}

fs_status fs_scale_matrix(fs_pool *pool, fs_block_matrix *matrix, fs_scaling *scaling,
                          fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_lists *pattern = &matrix->pattern;
    const fs_index n = pattern->count;
    const double *diagonal = fs_block_matrix_diagonal(&scratch, matrix),
                 largest = fs_largest_magnitude((size_t)pattern->start[n], matrix->values);
    double *rows = FS_NEW(pool, double, n), *columns = FS_NEW(pool, double, n);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    if (!isfinite(largest))
        return FS_FAIL(error, FS_BAD_INPUT,
                       "an entry of the matrix is not finite\nCheck how it was computed.");
    *scaling = (fs_scaling){rows, columns};
    examine(matrix, diagonal, scaling);
    scaling->is_uniform = is_narrow(n, diagonal);
    for (fs_index i = 0; i < n; i++)
        rows[i] = columns[i] = scaling->may_be_definite ? 1 / sqrt(fabs(diagonal[i])) : 1;
    if (!scaling->may_be_definite)
        FS_TRY(balance(matrix, scaling, error));

    bool in_range = true;
    for (fs_index i = 0; i < n; i++) {
        rows[i] = copysign(power_of_two(scaling->is_uniform ? 1 / largest : rows[i]), diagonal[i]);
        columns[i] = scaling->is_uniform ? 1 : power_of_two(columns[i]);
        in_range &= isnormal(rows[i]) && isnormal(columns[i]);
    }
    if (!in_range)
        return FS_FAIL(
            error, FS_BAD_INPUT,
            "the matrix's entries are too large or small to compute with\nCheck their exponents.");
#pragma omp parallel for
    for (fs_index i = 0; i < n; i++)
        for (fs_index k = pattern->start[i]; k < pattern->start[i + 1]; k++)
            matrix->values[k] = matrix->values[k] * columns[pattern->items[k]] * rows[i];
    return FS_OK;
}

void fs_row_squares(const fs_block_matrix *matrix, double *squares)
{
#pragma omp parallel for
    for (fs_index i = 0; i < matrix->pattern.count; i++) {
        squares[i] = 0;
        for (fs_index k = matrix->pattern.start[i]; k < matrix->pattern.start[i + 1]; k++)
            squares[i] += matrix->values[k] * matrix->values[k];
    }
}
