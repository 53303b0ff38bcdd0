#include "sparse/multigrid/dense_inverse.h"

#include "sparse/core/inactive.h"

#include <lapack.h>
#include <omp.h>
#include <string.h>

static void place(const double *block, size_t size, size_t row, size_t column, double boost,
                  size_t order, double *dense)
{
    for (size_t entry = 0; entry < size * size; entry++) {
        const size_t i = row * size + entry / size, j = column * size + entry % size;
        if (j <= i)
            dense[i * order + j] = block[entry] * (i == j ? boost : 1);
    }
}

// The lower triangle, row by row.
static void expand(const fs_block_matrix *matrix, const fs_inactive *inactive, double boost,
                   size_t order, double *dense)
{
    const fs_lists *pattern = &matrix->pattern;
    const size_t size = (size_t)matrix->height;
    memset(dense, 0, order * order * sizeof *dense);
    for (fs_index row = 0; row < pattern->count; row++)
        for (fs_index k = pattern->start[row]; k < pattern->start[row + 1]; k++)
            place(fs_block(matrix, k), size, row, pattern->items[k], boost, order, dense);
    for (fs_index n = 0; n < inactive->count; n++)
        place(inactive->stiffened + size * size * n, size, inactive->rows[n], inactive->rows[n],
              boost, order, dense);
}

// LAPACK sees our lower triangle as an upper one.
static bool invert_factor(lapack_int order, double *dense)
{
    // OpenBLAS's sums depend on the number of its threads.
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    lapack_int failure = 0;
    LAPACK_dpotrf("U", &order, dense, &order, &failure);
    if (!failure)
        LAPACK_dtrtri("U", "N", &order, dense, &order, &failure);
    omp_set_num_threads(threads);
    return !failure;
}

fs_status fs_dense_inverse_create(fs_pool *pool, const fs_block_matrix *matrix,
                                  fs_dense_inverse *inverse, fs_error *error)
{
    const fs_index rows = matrix->pattern.count;
    const int size = matrix->height;
    const size_t order = (size_t)rows * size;
    FS_SCRATCH(scratch);
    double *dense = FS_NEW(&scratch, double, order *order);
    fs_inactive inactive;
    FS_TRY(fs_inactive_find(&scratch, matrix, &inactive, error));

    bool factored = order == 0;
    for (int attempt = 0; attempt < FS_FACTOR_ATTEMPTS && !factored; attempt++) {
        expand(matrix, &inactive, FS_DIAGONAL_BOOSTS[attempt], order, dense);
        factored = invert_factor((lapack_int)order, dense);
    }
    if (!factored)
        return FS_FAIL(error, FS_NO_ANSWER, "the coarsest matrix is not positive definite");
    for (size_t i = 0; i < order; i++)
        fs_inactive_project(&inactive, dense + i * order);

    inverse->halfway = fs_work_vector_of(pool, rows, size);
    FS_TRY(fs_matrix_from_dense(pool, rows, rows, size, dense, order, 1, &inverse->factor, error));
    return fs_matrix_from_dense(pool, rows, rows, size, dense, 1, order,
                                &inverse->transposed_factor, error);
}

void fs_dense_inverse_apply(fs_dense_inverse *inverse, fs_device *device, fs_vector *b,
                            fs_vector *x)
{
    fs_vector *halfway = fs_work_with(&inverse->halfway, b->columns);
    FS_ASSIGN(device, halfway, fs_product(1, &inverse->factor, b));
    FS_ASSIGN(device, x, fs_product(1, &inverse->transposed_factor, halfway));
}
