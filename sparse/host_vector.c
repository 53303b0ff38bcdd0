#include "sparse/host_vector.h"

#include "base/lists.h"
#include "base/simd.h"

#include <math.h>

enum { SHARES = 128, SMALLEST_THREADED = 20000 };

FS_SIMD_CLONES static double sum_share(size_t size, const double *x, const double *y, bool square_y)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < size; i++)
        sum += x[i] * y[i] * (square_y ? y[i] : 1);
    return sum;
}

static double sum_shares(size_t size, const double *x, const double *y, bool square_y)
{
    double sums[SHARES], total = 0;
#pragma omp parallel for if (size > SMALLEST_THREADED)
    for (size_t share = 0; share < SHARES; share++) {
        const size_t first = size * share / SHARES;
        sums[share] =
            sum_share(size * (share + 1) / SHARES - first, x + first, y + first, square_y);
    }
    for (int share = 0; share < SHARES; share++)
        total += sums[share];
    return total;
}

double fs_sum_of_products(size_t size, const double *x, const double *y)
{
    return sum_shares(size, x, y, false);
}

double fs_weighted_squares(size_t size, const double *weights, const double *x)
{
    return sum_shares(size, weights, x, true);
}

double fs_largest_magnitude(size_t size, const double *x)
{
    double largest = 0;
#pragma omp parallel for simd reduction(max : largest) if (parallel : size > SMALLEST_THREADED)
    for (size_t i = 0; i < size; i++)
        largest = FS_MAX(largest, isnan(x[i]) ? INFINITY : fabs(x[i]));
    return largest;
}

void fs_combine(size_t size, double *target, double a, const double *x, double b, const double *y)
{
#pragma omp parallel for simd if (parallel : size > SMALLEST_THREADED)
    for (size_t i = 0; i < size; i++)
        target[i] = a * x[i] + b * y[i];
}
