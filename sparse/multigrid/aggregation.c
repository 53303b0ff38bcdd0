#include "sparse/multigrid/aggregation.h"

#include "base/numeric/block.h"

#include <math.h>
#include <string.h>

// The near-null space on one aggregate, as it turns into that aggregate's basis.
typedef struct {
    const fs_index *members;
    fs_index member_count;
    int height, mode_count;
    double *basis; // laid out like the modes
} aggregate;

static double mode_product(const aggregate *a, int first, int second)
{
    double sum = 0;
    for (fs_index m = 0; m < a->member_count; m++)
        for (int i = 0; i < a->height; i++) {
            const double *row = a->basis + ((size_t)a->members[m] * a->height + i) * a->mode_count;
            sum += row[first] * row[second];
        }
    return sum;
}

// mode = kept * mode + added * other
static void combine_modes(const aggregate *a, int mode, double kept, double added, int other)
{
    for (fs_index m = 0; m < a->member_count; m++)
        for (int i = 0; i < a->height; i++) {
            double *row = a->basis + ((size_t)a->members[m] * a->height + i) * a->mode_count;
            row[mode] = kept * row[mode] + added * row[other];
        }
}

// Gram-Schmidt: modes = basis * coefficients. The constant modes keep their size, the others get
// entries of about 1, and one that adds nothing new becomes inactive.
static void orthogonalise(const aggregate *a, int constant_count, double *coefficients)
{
    double norms[FS_MAX_WIDTH];
    for (int mode = 0; mode < a->mode_count; mode++) {
        const double original = mode_product(a, mode, mode);
        for (int other = 0; other < mode; other++) {
            const double share = norms[other] > 0 ? mode_product(a, mode, other) / norms[other] : 0;
            if (share != 0)
                combine_modes(a, mode, 1, -share, other);
            coefficients[other * a->mode_count + mode] = share;
        }
        const double left = mode_product(a, mode, mode);
        double size = mode < constant_count ? 1 : sqrt(left / a->member_count);
        if (!(left > 1e-18 * original))
            size = 0;
        if (size != 1)
            combine_modes(a, mode, size > 0 ? 1 / size : 0, 0, mode);
        coefficients[mode * a->mode_count + mode] = size;
        norms[mode] = size > 0 ? left / (size * size) : 0;
    }
}

// The interpolation that takes each row from its own aggregate alone and reproduces the modes.
static fs_status tentative_interpolation(fs_pool *pool, const fs_block_matrix *matrix,
                                         fs_aggregates groups, const fs_near_null_space *modes,
                                         fs_block_matrix *tentative, fs_error *error)
{
    const fs_index rows = matrix->pattern.count;
    const fs_index *aggregates = groups.of_rows;
    *tentative = (fs_block_matrix){{rows, .start = FS_NEW(pool, fs_index, rows + 1)},
                                   groups.count,
                                   matrix->height,
                                   modes->count};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index row = 0; row < rows; row++)
        tentative->pattern.start[row + 1] = aggregates[row] >= 0;
    FS_TRY(fs_lists_allocate_items(pool, &tentative->pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, tentative, error));

    const size_t size = (size_t)matrix->height * modes->count;
#pragma omp parallel for
    for (fs_index row = 0; row < rows; row++) {
        if (aggregates[row] < 0)
            continue;
        const fs_index position = tentative->pattern.start[row];
        tentative->pattern.items[position] = aggregates[row];
        memcpy(fs_block(tentative, position), modes->values + row * size, size * sizeof(double));
    }
    return FS_OK;
}

static fs_status orthogonalise_all(fs_pool *pool, fs_block_matrix *tentative,
                                   fs_near_null_space *coarse_modes, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_lists members;
    fs_index *positions = NULL;
    FS_TRY(fs_lists_transpose(&scratch, &tentative->pattern, tentative->column_count, &members,
                              &positions, error));
    const size_t size = (size_t)coarse_modes->count * coarse_modes->count;
    coarse_modes->values = FS_NEW(pool, double, members.count *size);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index i = 0; i < members.count; i++) {
        const aggregate a = {positions + members.start[i], members.start[i + 1] - members.start[i],
                             tentative->height, tentative->width, tentative->values};
        orthogonalise(&a, coarse_modes->constant_count, coarse_modes->values + i * size);
    }
    return FS_OK;
}

// Smoothing a long row would couple all the aggregates that it touches with each other. Such a row
// keeps only a diagonal block of zeros.
static fs_status without_long_rows(fs_pool *pool, const fs_block_matrix *matrix,
                                   fs_block_matrix *shortened, fs_error *error)
{
    const fs_lists *pattern = &matrix->pattern;
    const fs_index longest =
        FS_MAX(FS_LONG_ROW, 4 * (pattern->start[pattern->count] / pattern->count));
    fs_index *rows = FS_NEW(pool, fs_index, pattern->count);
    FS_CHECK_MEMORY(pool, error);
    bool any = false;
    for (fs_index row = 0; row < pattern->count; row++) {
        rows[row] = pattern->start[row + 1] - pattern->start[row] > longest ? -1 : row;
        any |= rows[row] < 0;
    }
    *shortened = *matrix;
    if (!any)
        return FS_OK;
    fs_block_matrix identity;
    FS_TRY(fs_block_matrix_take_rows(pool, matrix, rows, pattern->count, shortened, error));
    FS_TRY(fs_block_matrix_identity(pool, pattern->count, matrix->height, &identity, error));
    return fs_block_matrix_add(pool, shortened, 0, &identity, shortened, error);
}

fs_index *fs_coarse_bodies(fs_pool *pool, const fs_block_matrix *interpolation,
                           const fs_index *bodies)
{
    const fs_lists *pattern = &interpolation->pattern;
    fs_index *coarse = bodies ? FS_NEW(pool, fs_index, interpolation->column_count) : NULL;
    for (fs_index row = 0; coarse && row < pattern->count; row++)
        for (fs_index k = pattern->start[row]; k < pattern->start[row + 1]; k++)
            coarse[pattern->items[k]] = bodies[row];
    return coarse;
}

fs_status fs_aggregation_interpolation(fs_pool *pool, const fs_block_matrix *matrix,
                                       fs_aggregates aggregates, double largest_eigenvalue,
                                       const fs_near_null_space *modes,
                                       fs_block_matrix *interpolation,
                                       fs_near_null_space *coarse_modes, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_block_matrix tentative;
    *coarse_modes = *modes;
    FS_TRY(tentative_interpolation(&scratch, matrix, aggregates, modes, &tentative, error));
    coarse_modes->bodies = fs_coarse_bodies(pool, &tentative, modes->bodies);
    FS_TRY(orthogonalise_all(pool, &tentative, coarse_modes, error));

    // P = T - w D^-1 A T
    fs_block_matrix smoothing;
    FS_TRY(without_long_rows(&scratch, matrix, &smoothing, error));
    FS_TRY(fs_block_matrix_multiply(pool, &smoothing, &tentative, interpolation, error));
    const fs_lists *pattern = &interpolation->pattern;
    const int height = matrix->height, width = modes->count;
#pragma omp parallel for
    for (fs_index row = 0; row < pattern->count; row++) {
        double damping[FS_MAX_BLOCK];
        fs_block_invert(height, fs_block(matrix, fs_block_position(&matrix->pattern, row, row)),
                        damping);
        for (int i = 0; i < height * height; i++)
            damping[i] *= -4 / (3 * largest_eigenvalue);
        for (fs_index k = pattern->start[row]; k < pattern->start[row + 1]; k++)
            fs_block_multiply(height, height, width, damping, fs_block(interpolation, k),
                              fs_block(interpolation, k));
        for (fs_index k = tentative.pattern.start[row]; k < tentative.pattern.start[row + 1]; k++) {
            double *own = fs_block(interpolation,
                                   fs_block_position(pattern, row, tentative.pattern.items[k]));
            for (int i = 0; i < height * width; i++)
                own[i] += fs_block(&tentative, k)[i];
        }
    }
    return FS_OK;
}
