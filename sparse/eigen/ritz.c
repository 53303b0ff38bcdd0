#include "sparse/eigen/ritz.h"

#include "base/one_thread.h"
#include "sparse/core/vector.h"

#include <cblas.h>
#include <lapack.h>
#include <math.h>
#include <string.h>

// Of a unit vector's squared norm, what is left outside the span: enough to go on with, and what
// rounding alone may leave.
static const double NEW_ENOUGH = 1e-2, ROUNDING = 1e-12;

fs_ritz fs_ritz_create(fs_pool *pool, int capacity)
{
    const size_t size = (size_t)capacity * capacity;
    return (fs_ritz){capacity,
                     .a = FS_NEW(pool, double, size),
                     .values = FS_NEW(pool, double, capacity),
                     .weights = FS_NEW(pool, double, size),
                     .earlier = FS_NEW(pool, double, size),
                     .work = {FS_NEW(pool, double, size), FS_NEW(pool, double, size)}};
}

static double *column(const fs_ritz *ritz, double *matrix, int j)
{
    return matrix + (size_t)j * ritz->capacity;
}

// z = x y or x' y, with this many rows, columns and terms in each sum.
static void multiply(const fs_ritz *ritz, bool transposed, int rows, int columns, int terms,
                     const double *x, const double *y, double *z)
{
    cblas_dgemm(CblasColMajor, transposed ? CblasTrans : CblasNoTrans, CblasNoTrans, rows, columns,
                terms, 1, x, ritz->capacity, y, ritz->capacity, 0, z, ritz->capacity);
}

// Replaces a symmetric matrix by its eigenvectors; the values ascend.
static bool diagonalise(fs_ritz *ritz, lapack_int order, double *matrix, double *values)
{
    for (int j = 0; j < order; j++)
        if (!isfinite(cblas_dasum(j + 1, column(ritz, matrix, j), 1)))
            return false;
    const lapack_int step = ritz->capacity, room = step * step;
    lapack_int failure = 0;
    LAPACK_dsyev("V", "U", &order, matrix, &step, values, ritz->work[1], &room, &failure);
    return !failure;
}

// Takes [V W] times the weights into the basis.
static void add_to_projection(fs_ritz *ritz, int count, const double *products,
                              fs_ritz_extension added)
{
    const int size = ritz->size, all = size + count;
    for (int j = size; j < all; j++, products += all)
        for (int i = 0; i <= j; i++)
            column(ritz, ritz->a, j)[i] = column(ritz, ritz->a, i)[j] = products[i];
    double *images = ritz->work[1], *own = column(ritz, ritz->a, size);
    multiply(ritz, false, all, added.count, all, ritz->a, added.weights, images);
    multiply(ritz, true, added.count, added.count, all, added.weights, images, own + size);
    for (int j = 0; j < added.count; j++)
        for (int i = 0; i < size; i++)
            column(ritz, own, j)[i] = column(ritz, ritz->a, i)[size + j] =
                column(ritz, images, j)[i];
    ritz->size += added.count;
}

// With C = V'BW, what W adds to the span has the Gram matrix W'BW - C'C. Its eigenvectors give the
// new vectors.
fs_ritz_extension fs_ritz_extend(fs_ritz *ritz, int count, const double *products, bool again)
{
    FS_ON_ONE_THREAD;
    const int size = ritz->size, all = size + count;
    const double *b = products + (size_t)count * all;
    double *weights = ritz->work[0], *gram = column(ritz, weights, FS_COLUMNS);
    double scales[FS_COLUMNS], left[FS_COLUMNS];
    for (int j = 0; j < count; j++) {
        const double *bj = b + (size_t)j * all;
        scales[j] = bj[size + j] != 0 ? 1 / sqrt(fabs(bj[size + j])) : 0;
        for (int i = 0; i <= j; i++)
            column(ritz, gram, j)[i] =
                (bj[size + i] - cblas_ddot(size, b + (size_t)i * all, 1, bj, 1)) * scales[i] *
                scales[j];
    }
    if (!diagonalise(ritz, count, gram, left))
        return (fs_ritz_extension){FS_RITZ_NOT_FINITE};
    if (again && left[0] < -NEW_ENOUGH)
        return (fs_ritz_extension){FS_RITZ_INDEFINITE};

    fs_ritz_extension added = {again || left[0] >= NEW_ENOUGH ? FS_RITZ_ADDED : FS_RITZ_AGAIN, 0,
                               weights};
    for (int j = count - 1; j >= 0 && (!again || left[j] >= NEW_ENOUGH); j--) {
        double *own = column(ritz, weights, added.count++);
        memset(own, 0, (size_t)size * sizeof *own);
        for (int i = 0; i < count; i++) {
            own[size + i] =
                scales[i] * column(ritz, gram, j)[i] / sqrt(fmax(fabs(left[j]), ROUNDING));
            cblas_daxpy(size, -own[size + i], b + (size_t)i * all, 1, own, 1);
        }
    }
    if (added.outcome == FS_RITZ_ADDED)
        add_to_projection(ritz, count, products, added);
    return added;
}

bool fs_ritz_solve(fs_ritz *ritz)
{
    FS_ON_ONE_THREAD;
    const int size = ritz->size;
    for (int j = 0; j < size; j++)
        for (int i = 0; i <= j; i++)
            column(ritz, ritz->weights, j)[i] = -column(ritz, ritz->a, j)[i];
    const bool found = diagonalise(ritz, size, ritz->weights, ritz->values);
    cblas_dscal(size, -1, ritz->values, 1);
    return found;
}

void fs_ritz_remember(fs_ritz *ritz, int count, const int chosen[])
{
    ritz->earlier_count = count;
    memset(ritz->earlier, 0, (size_t)count * ritz->capacity * sizeof(double));
    for (int j = 0; j < count; j++)
        memcpy(column(ritz, ritz->earlier, j), column(ritz, ritz->weights, chosen[j]),
               (size_t)ritz->size * sizeof(double));
}

// Orthonormalises column `count` against those before it. False if nothing is left of it.
static bool is_new_direction(const fs_ritz *ritz, double *directions, int count)
{
    double *added = column(ritz, directions, count);
    for (int k = 0; k < 2 * count; k++) {
        const double *other = column(ritz, directions, k % count);
        cblas_daxpy(ritz->size, -cblas_ddot(ritz->size, other, 1, added, 1), other, 1, added, 1);
    }
    const double length = cblas_dnrm2(ritz->size, added, 1);
    if (length < ROUNDING)
        return false;
    cblas_dscal(ritz->size, 1 / length, added, 1);
    return true;
}

const double *fs_ritz_restart(fs_ritz *ritz, int highest, int lowest)
{
    FS_ON_ONE_THREAD;
    const int size = ritz->size;
    double *kept = ritz->work[0];
    int count = 0;
    for (int j = 0; j < size; j++)
        if (j < highest || j >= size - lowest)
            cblas_dcopy(size, column(ritz, ritz->weights, j), 1, column(ritz, kept, count++), 1);
    for (int j = 0; j < ritz->earlier_count; j++) {
        cblas_dcopy(size, column(ritz, ritz->earlier, j), 1, column(ritz, kept, count), 1);
        count += is_new_direction(ritz, kept, count);
    }
    multiply(ritz, false, size, count, size, ritz->a, kept, ritz->work[1]);
    multiply(ritz, true, count, count, size, kept, ritz->work[1], ritz->a);
    ritz->size = count;
    ritz->earlier_count = 0;
    return kept;
}
