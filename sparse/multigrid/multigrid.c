#include "sparse/multigrid/multigrid.h"

#include "base/numeric/host_vector.h"

enum { GIVEN_LEVEL_DEGREE = 2, AGGREGATED_LEVEL_DEGREE = 3, LARGEST_DENSE = 600 };

static fs_status add_transfers(fs_pool *pool, fs_level *level, const fs_block_matrix *interpolation,
                               const fs_block_matrix *restriction, fs_error *error)
{
    const int width = interpolation->width * level->smoother.matrix->height / interpolation->height;
    level->coarse_residual = fs_work_vector_of(pool, interpolation->column_count, width);
    level->coarse_correction = fs_work_vector_of(pool, interpolation->column_count, width);
    FS_TRY(fs_matrix_from_blocks(pool, interpolation, 0, &level->interpolation, error));
    return fs_matrix_from_blocks(pool, restriction, 0, &level->restriction, error);
}

fs_status fs_multigrid_add_level(fs_pool *pool, fs_multigrid *multigrid, fs_matrix *matrix,
                                 const double *diagonal, const fs_block_matrix *interpolation,
                                 fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_level *level = &multigrid->levels[multigrid->level_count++];
    fs_block_matrix restriction;
    FS_TRY(fs_smoother_create(pool, matrix, diagonal, GIVEN_LEVEL_DEGREE, &level->smoother, error));
    FS_TRY(fs_block_matrix_transpose(&scratch, interpolation, &restriction, error));
    return add_transfers(pool, level, interpolation, &restriction, error);
}

static fs_status take_stored_matrix(fs_pool *pool, fs_level *level, const fs_block_matrix *matrix,
                                    int differenced, int degree, fs_error *error)
{
    FS_SCRATCH(scratch);
    const double *diagonal = fs_block_matrix_diagonal(&scratch, matrix);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_matrix_from_blocks(pool, matrix, differenced, &level->matrix, error));
    return fs_smoother_create(pool, &level->matrix, diagonal, degree, &level->smoother, error);
}

// Replaces the matrix by the next level's, made in `coarse`.
static fs_status descend(fs_pool *pool, fs_pool *coarse, fs_level *level,
                         const fs_block_matrix *interpolation, fs_block_matrix *matrix,
                         fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_block_matrix restriction;
    FS_TRY(fs_block_matrix_transpose(&scratch, interpolation, &restriction, error));
    FS_TRY(add_transfers(pool, level, interpolation, &restriction, error));
    return fs_block_matrix_galerkin(coarse, &restriction, matrix, interpolation, matrix, error);
}

static bool is_small(const fs_block_matrix *matrix)
{
    return matrix->pattern.count * matrix->height <= LARGEST_DENSE;
}

fs_status fs_multigrid_add_stored_level(fs_pool *pool, fs_pool *coarse, fs_multigrid *multigrid,
                                        fs_coarse_level *level, fs_error *error)
{
    if (!level->second_interpolation.values || is_small(&level->matrix))
        return FS_OK;
    fs_level *own = &multigrid->levels[multigrid->level_count++];
    FS_TRY(take_stored_matrix(pool, own, &level->matrix, level->near_null_space.constant_count,
                              GIVEN_LEVEL_DEGREE, error));
    level->near_null_space = level->second_near_null_space;
    return descend(pool, coarse, own, &level->second_interpolation, &level->matrix, error);
}

// Adds a level for the matrix, and replaces matrix and modes by the next level's, made in `coarse`.
static fs_status add_aggregated_level(fs_pool *pool, fs_pool *coarse, fs_level *level,
                                      fs_block_matrix *matrix, fs_near_null_space *modes,
                                      fs_error *error)
{
    FS_TRY(take_stored_matrix(pool, level, matrix, modes->constant_count, AGGREGATED_LEVEL_DEGREE,
                              error));
    fs_aggregates *aggregates = &level->aggregates;
    if (aggregates->row_count != matrix->pattern.count) {
        *aggregates = (fs_aggregates){matrix->pattern.count,
                                      .of_rows = FS_NEW(pool, fs_index, matrix->pattern.count)};
        FS_CHECK_MEMORY(pool, error);
        FS_TRY(fs_aggregate(matrix, modes->bodies, aggregates->of_rows, &aggregates->count, error));
    }
    fs_block_matrix interpolation;
    const fs_near_null_space fine_modes = *modes;
    FS_TRY(fs_aggregation_interpolation(coarse, matrix, *aggregates,
                                        level->smoother.largest_eigenvalue, &fine_modes,
                                        &interpolation, modes, error));
    return descend(pool, coarse, level, &interpolation, matrix, error);
}

fs_status fs_multigrid_end_by_aggregation(fs_pool *pool, fs_multigrid *multigrid,
                                          const fs_block_matrix *matrix,
                                          const fs_near_null_space *modes, fs_error *error)
{
    FS_SCRATCH(coarse);
    fs_block_matrix level_matrix = *matrix;
    fs_near_null_space level_modes = *modes;
    // An aggregate has at least two rows, so the levels cannot run out.
    while (!is_small(&level_matrix))
        FS_TRY(add_aggregated_level(pool, &coarse, &multigrid->levels[multigrid->level_count++],
                                    &level_matrix, &level_modes, error));
    return fs_dense_inverse_create(pool, &level_matrix, &multigrid->dense_bottom, error);
}

fs_status fs_multigrid_end_exactly(fs_pool *pool, fs_multigrid *multigrid, fs_cholesky *factor,
                                   fs_error *error)
{
    multigrid->exact_bottom = factor;
    multigrid->exact_work = FS_NEW(
        pool, double,
        fs_vector_length(&multigrid->levels[multigrid->level_count - 1].coarse_residual.single));
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

bool fs_multigrid_take_values(fs_device *device, fs_multigrid *multigrid, const fs_multigrid *from)
{
    bool fits = multigrid->level_count == from->level_count;
    for (int depth = 0; depth < multigrid->level_count && fits; depth++) {
        fs_level *level = &multigrid->levels[depth];
        const fs_level *other = &from->levels[depth];
        level->smoother.largest_eigenvalue = other->smoother.largest_eigenvalue;
        fits = fs_matrix_take_values(device, &level->matrix, &other->matrix) &&
               fs_matrix_take_values(device, &level->smoother.inverse_diagonal,
                                     &other->smoother.inverse_diagonal) &&
               fs_matrix_take_values(device, &level->interpolation, &other->interpolation) &&
               fs_matrix_take_values(device, &level->restriction, &other->restriction);
    }
    fs_dense_inverse *bottom = &multigrid->dense_bottom;
    return fits && fs_matrix_take_values(device, &bottom->factor, &from->dense_bottom.factor) &&
           fs_matrix_take_values(device, &bottom->transposed_factor,
                                 &from->dense_bottom.transposed_factor);
}

static fs_status solve_bottom(fs_multigrid *multigrid, fs_device *device, fs_vector *b,
                              fs_vector *x, fs_error *error)
{
    if (!multigrid->exact_bottom) {
        fs_dense_inverse_apply(&multigrid->dense_bottom, device, b, x);
        return FS_OK;
    }
    FS_TRY(fs_read(device, &b->values, error));
    if (!x->values.host)
        return FS_OUT_OF_MEMORY(error);
    const float *right = b->values.host;
    float *solution = fs_overwrite(device, &x->values);
    const size_t length = fs_vector_length(b), columns = (size_t)b->columns;
    for (size_t c = 0; c < columns; c++) {
        for (size_t i = 0; i < length; i++)
            multigrid->exact_work[i] = right[i * columns + c];
        if (fs_largest_magnitude(length, multigrid->exact_work) > 0)
            FS_TRY(fs_cholesky_solve(multigrid->exact_bottom, multigrid->exact_work, error));
        for (size_t i = 0; i < length; i++)
            solution[i * columns + c] = (float)multigrid->exact_work[i];
    }
    return FS_OK;
}

static fs_status cycle(void *context, fs_device *device, fs_vector *residual, fs_vector *result,
                       fs_error *error)
{
    fs_multigrid *multigrid = context;
    fs_vector *b[FS_MAX_LEVELS + 1] = {residual}, *x[FS_MAX_LEVELS + 1] = {result},
                                 *smoothed[FS_MAX_LEVELS];
    int depth = 0;
    for (; depth < multigrid->level_count; depth++) {
        fs_level *level = &multigrid->levels[depth];
        b[depth + 1] = fs_work_with(&level->coarse_residual, residual->columns);
        x[depth + 1] = fs_work_with(&level->coarse_correction, residual->columns);
        smoothed[depth] = fs_smooth_before(&level->smoother, device, b[depth], x[depth]);
        FS_ASSIGN(device, b[depth + 1],
                  fs_product(1, &level->restriction,
                             fs_work_with(&level->smoother.residual, residual->columns)));
    }
    FS_TRY(solve_bottom(multigrid, device, b[depth], x[depth], error));
    while (depth-- > 0) {
        fs_level *level = &multigrid->levels[depth];
        FS_ASSIGN(device, smoothed[depth], fs_times(1, smoothed[depth]),
                  fs_product(1, &level->interpolation, x[depth + 1]));
        fs_smooth_after(&level->smoother, device, b[depth], x[depth]);
    }
    return FS_OK;
}

fs_preconditioner fs_multigrid_preconditioner(fs_multigrid *multigrid)
{
    return (fs_preconditioner){cycle, multigrid};
}
