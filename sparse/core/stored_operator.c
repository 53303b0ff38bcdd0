#include "sparse/core/stored_operator.h"

#include "base/numeric/noise.h"
#include "sparse/core/csr.h"

#include <math.h>

// The longer sums keep the rounding of terms that cancel out of the residual.
static void multiply(void *context, const double *x, double *y)
{
    const fs_block_matrix *a = &((const fs_stored_operator *)context)->scalars;
#pragma omp parallel for schedule(static, 256)
    for (fs_index i = 0; i < a->pattern.count; i++) {
        long double sum = 0;
        for (fs_index k = a->pattern.start[i]; k < a->pattern.start[i + 1]; k++)
            sum += (long double)a->values[k] * x[a->pattern.items[k]];
        y[i] = (double)sum;
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type of any constraint map
static void unconstrained(void *context, double *x)
{
    (void)context, (void)x;
}

static fs_status in_blocks(fs_pool *pool, const fs_stored_operator *a, fs_block_matrix *blocks,
                           fs_error *error)
{
    const fs_lists *pattern = &a->scalars.pattern;
    if (a->block_size > 1)
        return fs_csr_to_blocks(pool,
                                &(fs_csr){pattern->count, pattern->count, pattern->start,
                                          pattern->items, a->scalars.values},
                                a->block_size, blocks, error);
    *blocks = a->scalars;
    return FS_OK;
}

// (A + A') / 2, which multigrid is made of whatever the matrix.
static fs_status symmetric_part(fs_pool *pool, const fs_stored_operator *a, fs_block_matrix *part,
                                fs_error *error)
{
    if (a->scaling.is_mirrored)
        return in_blocks(pool, a, part, error);
    FS_SCRATCH(scratch);
    fs_block_matrix blocks, transposed;
    FS_TRY(in_blocks(&scratch, a, &blocks, error));
    FS_TRY(fs_block_matrix_transpose(&scratch, &blocks, &transposed, error));
    FS_TRY(fs_block_matrix_add(pool, &blocks, 1, &transposed, part, error));
    const size_t count =
        (size_t)part->pattern.start[part->pattern.count] * part->height * part->width;
    fs_combine(count, part->values, 0.5, part->values, 0, part->values);
    return FS_OK;
}

static fs_status round_to_float(fs_pool *pool, const fs_forms *base, fs_matrix **matrix,
                                fs_error *error)
{
    const fs_stored_operator *a = (const fs_stored_operator *)base;
    FS_SCRATCH(scratch);
    fs_block_matrix blocks;
    *matrix = FS_NEW(pool, fs_matrix, 1);
    FS_CHECK_MEMORY(pool, error);
    FS_TRY(in_blocks(&scratch, a, &blocks, error));
    return fs_matrix_from_blocks(pool, &blocks, a->near_null_space.constant_count, *matrix, error);
}

static fs_status as_corner_level(fs_pool *pool, const fs_forms *base, fs_coarse_level *level,
                                 fs_error *error)
{
    const fs_stored_operator *a = (const fs_stored_operator *)base;
    *level = (fs_coarse_level){.near_null_space = a->near_null_space};
    return symmetric_part(pool, a, &level->matrix, error);
}

static fs_status assemble(fs_pool *pool, const fs_forms *base, fs_block_matrix *matrix,
                          fs_error *error)
{
    const fs_stored_operator *a = (const fs_stored_operator *)base;
    *matrix = a->scalars;
    return base->equations.is_general ? FS_OK : symmetric_part(pool, a, matrix, error);
}

// In the scaled unknowns, whose weights are given.
static void find_near_null_space(const fs_solver_options *options, const double *weights,
                                 fs_stored_operator *a)
{
    const size_t size = a->base.equations.size, block = (size_t)a->block_size;
    fs_near_null_space *modes = &a->near_null_space;
    bool starts_with_constants = a->scaling.is_uniform && modes->count >= a->block_size;
#pragma omp parallel for reduction(&& : starts_with_constants)
    for (size_t i = 0; i < size; i++)
        for (size_t m = 0; m < (size_t)modes->count; m++) {
            const double constant = i % block == m,
                         value = options->near_null_count > 0
                                     ? options->near_null_space[m * size + i]
                                     : constant;
            starts_with_constants = starts_with_constants && (m >= block || value == constant);
            modes->values[i * modes->count + m] = value / weights[i];
        }
    modes->constant_count = starts_with_constants ? a->block_size : 0;
}

fs_status fs_stored_operator_create(fs_pool *pool, const fs_csr *matrix,
                                    const fs_solver_options *options, fs_stored_operator *a,
                                    fs_error *error)
{
    const size_t size = (size_t)matrix->rows;
    const int mode_count =
        options->near_null_count > 0 ? options->near_null_count : options->block_size;
    double *weights = FS_NEW(pool, double, size);
    *a = (fs_stored_operator){
        .base = {.equations = {size, multiply, unconstrained, unconstrained, a, .weights = weights},
                 .diagonal = FS_NEW(pool, double, size * options->block_size),
                 .in_float = round_to_float,
                 .on_corners = as_corner_level,
                 .assemble = assemble,
                 .body_unknowns = size},
        .block_size = options->block_size,
        .near_null_space = {mode_count, .values = FS_NEW(pool, double, size *mode_count)},
        .roots = FS_NEW(pool, double, size)};
    FS_CHECK_MEMORY(pool, error);
    FS_TRY(fs_csr_to_blocks(pool, matrix, 1, &a->scalars, error));
    FS_TRY(fs_scale_matrix(pool, &a->scalars, &a->scaling, error));
    a->column_unit = fs_largest_magnitude(size, a->scaling.columns);
    fs_row_squares(&a->scalars, a->roots);
#pragma omp parallel for
    for (size_t i = 0; i < size; i++) {
        a->roots[i] = sqrt(sqrt(a->roots[i]));
        weights[i] = a->scaling.columns[i] / a->column_unit;
    }
    find_near_null_space(options, weights, a);
    return FS_OK;
}

static double entry_of(const fs_block_matrix *matrix, fs_index row, fs_index column)
{
    const fs_index position = fs_block_position(&matrix->pattern, row, column);
    return matrix->pattern.items[position] == column ? matrix->values[position] : 0;
}

fs_status fs_stored_operator_take_as(fs_pool *pool, fs_stored_operator *a, bool general,
                                     fs_error *error)
{
    const fs_index rows = a->scalars.pattern.count, block = a->block_size;
    double *entries = FS_NEW(pool, double, rows);
    FS_CHECK_MEMORY(pool, error);
    a->base.equations.is_general = general;
    a->base.equations.diagonal = entries;
    // A general matrix's blocks may be singular, so Jacobi takes single entries, and no tiny ones.
#pragma omp parallel for
    for (fs_index i = 0; i < rows; i++) {
        double *row = a->base.diagonal + (size_t)i * block;
        const double norm = a->roots[i] * a->roots[i];
        for (int c = 0; c < block; c++)
            row[c] = general ? 0 : entry_of(&a->scalars, i, i - i % block + c);
        entries[i] = entry_of(&a->scalars, i, i);
        row[i % block] = general && entries[i] < 1e-2 * norm ? norm : entries[i];
    }
    if (!general)
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_block_matrix transposed;
    FS_TRY(fs_block_matrix_transpose(&scratch, &a->scalars, &transposed, error));
    fs_row_squares(&transposed, entries);
    return FS_OK;
}

// On convection and diffusion, the two cost alike where the skew part is this share of the rest.
static const double MOST_SKEW = 0.05;

bool fs_suits_multigrid(const fs_stored_operator *a)
{
    enum { SAMPLES = 1000 };
    const fs_lists *pattern = &a->scalars.pattern;
    double skew = 0, whole = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        const fs_index i = fs_random_index(sample, pattern->count);
        for (fs_index k = pattern->start[i]; k < pattern->start[i + 1]; k++) {
            skew += fabs(a->scalars.values[k] - entry_of(&a->scalars, pattern->items[k], i));
            whole += pattern->items[k] == i ? 0 : fabs(a->scalars.values[k]);
        }
    }
    return a->scaling.has_full_diagonal && skew <= MOST_SKEW * whole;
}
