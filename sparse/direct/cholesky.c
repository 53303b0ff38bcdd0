#include "sparse/direct/cholesky.h"

#if FESOLVE_DIRECT

#include "base/numeric/ordering.h"
#include "sparse/core/inactive.h"

#include <cholmod.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

typedef SuiteSparse_long long_index;

static const double FEWEST_THREADED_OPERATIONS = 2e10;

struct fs_cholesky {
    fs_pool pool;
    fs_inactive inactive;
    cholmod_common common;
    cholmod_sparse matrix; // the upper triangle; each column ends on the diagonal
    cholmod_factor *factor;
    bool factored; // the matrix's entries are then gone
    cholmod_dense *solution, *work[2];
};

// By symmetry, row i up to the diagonal is column i of the upper triangle.
static fs_status copy_triangle(fs_pool *pool, const fs_block_matrix *matrix,
                               cholmod_sparse *triangle, fs_error *error)
{
    const fs_lists *pattern = &matrix->pattern;
    const long_index size = matrix->height, order = pattern->count * size;
    long_index *start = FS_NEW(pool, long_index, order + 1);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index row = 0; row < pattern->count; row++) {
        const long_index before = fs_block_position(pattern, row, row) - pattern->start[row];
        for (long_index i = 0; i < size; i++)
            start[row * size + i + 1] = start[row * size + i] + before * size + i + 1;
    }
    long_index *indices = FS_NEW(pool, long_index, start[order]);
    double *values = FS_NEW(pool, double, start[order]);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (long_index i = 0; i < order; i++)
        for (long_index n = 0; n < start[i + 1] - start[i]; n++) {
            const fs_index k = pattern->start[i / size] + (fs_index)(n / size);
            indices[start[i] + n] = pattern->items[k] * size + n % size;
            values[start[i] + n] = fs_block(matrix, k)[i % size * size + n % size];
        }
    *triangle = (cholmod_sparse){.nrow = order,
                                 .ncol = order,
                                 .nzmax = start[order],
                                 .p = start,
                                 .i = indices,
                                 .x = values,
                                 .stype = 1,
                                 .itype = CHOLMOD_LONG,
                                 .xtype = CHOLMOD_REAL,
                                 .dtype = CHOLMOD_DOUBLE,
                                 .sorted = 1,
                                 .packed = 1};
    return FS_OK;
}

static void stiffen(const fs_inactive *inactive, const cholmod_sparse *triangle)
{
    const long_index size = inactive->size, *start = triangle->p;
    for (long_index n = 0; n < inactive->count; n++)
        for (long_index i = 0; i < size; i++)
            memcpy((double *)triangle->x + start[inactive->rows[n] * size + i + 1] - (i + 1),
                   inactive->stiffened + (n * size + i) * size, (size_t)(i + 1) * sizeof(double));
}

// Nested dissection of the graph of blocks, which is smaller than that of the unknowns.
static fs_status dissect(fs_pool *pool, const fs_block_matrix *matrix, long_index *permutation,
                         fs_error *error)
{
    fs_index *order;
    FS_TRY(fs_dissect(pool, &matrix->pattern, &order, error));
    for (long_index i = 0; i < (long_index)matrix->pattern.count * matrix->height; i++)
        permutation[i] =
            (long_index)order[i / matrix->height] * matrix->height + i % matrix->height;
    return FS_OK;
}

fs_status fs_cholesky_analyse(const fs_block_matrix *matrix, fs_cholesky **cholesky,
                              fs_factor_cost *cost, fs_error *error)
{
    fs_cholesky *made = *cholesky = calloc(1, sizeof *made);
    if (!made)
        return FS_OUT_OF_MEMORY(error);
    cholmod_l_start(&made->common);
    made->common.print = 0;
    made->common.nmethods = 1;
    made->common.method[0].ordering = CHOLMOD_GIVEN;
    made->common.supernodal = CHOLMOD_SUPERNODAL;
    made->common.quick_return_if_not_posdef = 1;
    FS_TRY(fs_inactive_find(&made->pool, matrix, &made->inactive, error));
    FS_TRY(copy_triangle(&made->pool, matrix, &made->matrix, error));
    stiffen(&made->inactive, &made->matrix);

    FS_SCRATCH(scratch);
    long_index *permutation = FS_NEW(&scratch, long_index, made->matrix.nrow);
    FS_TRY(dissect(&scratch, matrix, permutation, error));
    made->factor = cholmod_l_analyze_p(&made->matrix, permutation, NULL, 0, &made->common);
    if (!made->factor)
        return FS_OUT_OF_MEMORY(error);
    *cost = (fs_factor_cost){made->common.fl, (double)made->factor->xsize};
    return FS_OK;
}

// CHOLMOD asks for four threads for small loops, whatever the user allows; the limit holds it back.
static void factor_with_threads(fs_cholesky *cholesky, int threads)
{
    const int allowed = omp_get_max_threads();
    omp_set_num_threads(threads);
#pragma omp teams num_teams(1) thread_limit(threads)
    cholmod_l_factorize(&cholesky->matrix, cholesky->factor, &cholesky->common);
    omp_set_num_threads(allowed);
}

fs_status fs_cholesky_factor(fs_cholesky *cholesky, bool threaded, fs_error *error)
{
    if (cholesky->factored)
        return FS_OK;
    const long_index *start = cholesky->matrix.p;
    double *values = cholesky->matrix.x;
    for (int attempt = 0; attempt < FS_FACTOR_ATTEMPTS; attempt++) {
        for (size_t i = 0; i < cholesky->matrix.nrow; i++)
            values[start[i + 1] - 1] *= FS_DIAGONAL_BOOSTS[attempt];
        factor_with_threads(cholesky, threaded && cholesky->common.fl > FEWEST_THREADED_OPERATIONS
                                          ? omp_get_max_threads()
                                          : 1);
        if (cholesky->common.status < CHOLMOD_OK)
            return FS_OUT_OF_MEMORY(error);
        if (cholesky->common.status != CHOLMOD_NOT_POSDEF) {
            fs_release(&cholesky->pool, cholesky->matrix.i);
            fs_release(&cholesky->pool, values);
            cholesky->factored = true;
            return FS_OK;
        }
    }
    return FS_FAIL(error, FS_NO_ANSWER, "the matrix is not positive definite");
}

fs_status fs_cholesky_solve(fs_cholesky *cholesky, double *vector, fs_error *error)
{
    const size_t order = cholesky->matrix.nrow;
    cholmod_dense right = {.nrow = order,
                           .ncol = 1,
                           .nzmax = order,
                           .d = order,
                           .x = vector,
                           .xtype = CHOLMOD_REAL,
                           .dtype = CHOLMOD_DOUBLE};
    fs_inactive_project(&cholesky->inactive, vector);
    // The products are too small to share out.
    const int allowed = omp_get_max_threads();
    omp_set_num_threads(1);
    const int solved =
        cholmod_l_solve2(CHOLMOD_A, cholesky->factor, &right, NULL, &cholesky->solution, NULL,
                         &cholesky->work[0], &cholesky->work[1], &cholesky->common);
    omp_set_num_threads(allowed);
    if (!solved)
        return FS_OUT_OF_MEMORY(error);
    memcpy(vector, cholesky->solution->x, order * sizeof *vector);
    fs_inactive_project(&cholesky->inactive, vector);
    return FS_OK;
}

void fs_cholesky_release(fs_cholesky *cholesky)
{
    if (!cholesky)
        return;
    cholmod_l_free_dense(&cholesky->solution, &cholesky->common);
    cholmod_l_free_dense(&cholesky->work[0], &cholesky->common);
    cholmod_l_free_dense(&cholesky->work[1], &cholesky->common);
    cholmod_l_free_factor(&cholesky->factor, &cholesky->common);
    cholmod_l_finish(&cholesky->common);
    fs_pool_release(&cholesky->pool);
    free(cholesky);
}

#else

fs_status fs_refuse_factoring(fs_error *error)
{
    return FS_FAIL(
        error, FS_BAD_INPUT,
        "this build has no direct solver\nUse --solver auto, or build with -DFESOLVE_DIRECT=ON.");
}

fs_status fs_cholesky_analyse(const fs_block_matrix *matrix, fs_cholesky **cholesky,
                              fs_factor_cost *cost, fs_error *error)
{
    (void)matrix, (void)cost;
    *cholesky = NULL;
    return fs_refuse_factoring(error);
}

fs_status fs_cholesky_factor(fs_cholesky *cholesky, bool threaded, fs_error *error)
{
    (void)cholesky, (void)threaded;
    return fs_refuse_factoring(error);
}

fs_status fs_cholesky_solve(fs_cholesky *cholesky, double *vector, fs_error *error)
{
    (void)cholesky, (void)vector;
    return fs_refuse_factoring(error);
}

void fs_cholesky_release(fs_cholesky *cholesky)
{
    (void)cholesky;
}

#endif
