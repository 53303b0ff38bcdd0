#include "sparse/eigen/tall.h"

#include "base/lists.h"
#include "base/simd.h"

#include <string.h>

// A strip of all columns stays in the cache. Columns are an odd number of strips apart, and a strip
// is an odd number of cache lines, so that they do not crowd into the same sets.
enum { STRIP = 264, SHARES = 64, LANES = 4, TILE = 4, NARROW_TILE = 3 };

typedef double lanes __attribute__((vector_size(LANES * sizeof(double)), may_alias));

fs_tall fs_tall_create(fs_pool *pool, size_t length, int count)
{
    const size_t step = (length / STRIP + 1 + length / STRIP % 2) * STRIP;
    return (fs_tall){FS_NEW(pool, double, step *count), step, count};
}

static size_t share_count(fs_tall x)
{
    return FS_MIN(x.step / STRIP, SHARES);
}

static size_t share_start(fs_tall x, size_t share)
{
    return x.step / STRIP * share / share_count(x) * STRIP;
}

// Past the last column, a tile repeats it.
FS_SPECIALISED const lanes *strip_of(fs_tall x, int column, size_t first)
{
    return (const lanes *)(fs_tall_column(x, FS_MIN(column, x.count - 1)) + first);
}

FS_SIMD_CLONES static void add_strip_products(fs_tall x, fs_tall y, size_t first, double *products)
{
    for (int i = 0; i < x.count; i += NARROW_TILE)
        for (int j = 0; j < y.count; j += TILE) {
            lanes sums[NARROW_TILE * TILE] = {{0}};
            for (int k = 0; k < STRIP / LANES; k++) {
                FS_UNROLL
                for (int t = 0; t < NARROW_TILE * TILE; t++)
                    sums[t] +=
                        strip_of(x, i + t / TILE, first)[k] * strip_of(y, j + t % TILE, first)[k];
            }
            FS_UNROLL
            for (int t = 0; t < NARROW_TILE * TILE; t++)
                if (i + t / TILE < x.count && j + t % TILE < y.count)
                    products[i + t / TILE + (size_t)(j + t % TILE) * x.count] +=
                        (sums[t][0] + sums[t][1]) + (sums[t][2] + sums[t][3]);
        }
}

fs_status fs_tall_products(fs_tall x, fs_tall y, double *products, fs_error *error)
{
    const size_t size = (size_t)x.count * y.count, shares = share_count(x);
    FS_SCRATCH(scratch);
    double *parts = FS_NEW(&scratch, double, size *shares);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for schedule(dynamic)
    for (size_t share = 0; share < shares; share++)
        for (size_t first = share_start(x, share); first < share_start(x, share + 1);
             first += STRIP)
            add_strip_products(x, y, first, parts + share * size);
    memset(products, 0, size * sizeof *products);
    for (size_t share = 0; share < shares; share++)
        for (size_t i = 0; i < size; i++)
            products[i] += parts[share * size + i];
    return FS_OK;
}

// `strips` has room for whole tiles.
FS_SIMD_CLONES static void combine_strip(fs_tall x, const double *weights, size_t weight_step,
                                         int count, size_t first, lanes (*strips)[STRIP / LANES])
{
    for (int k = 0; k < STRIP / LANES; k += NARROW_TILE)
        for (int j = 0; j < count; j += TILE) {
            lanes sums[NARROW_TILE * TILE] = {{0}};
            for (int i = 0; i < x.count; i++) {
                FS_UNROLL
                for (int t = 0; t < NARROW_TILE * TILE; t++)
                    sums[t] += weights[i + FS_MIN(j + t % TILE, count - 1) * weight_step] *
                               strip_of(x, i, first)[k + t / TILE];
            }
            FS_UNROLL
            for (int t = 0; t < NARROW_TILE * TILE; t++)
                strips[j + t % TILE][k + t / TILE] = sums[t];
        }
}

fs_status fs_tall_combine(fs_tall x, const double *weights, size_t weight_step, fs_tall y,
                          fs_error *error)
{
    const size_t shares = share_count(x), room = (size_t)y.count + TILE;
    FS_SCRATCH(scratch);
    lanes(*strips)[STRIP / LANES] = FS_NEW(&scratch, lanes[STRIP / LANES], room * shares);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for schedule(dynamic)
    for (size_t share = 0; share < shares; share++)
        for (size_t first = share_start(x, share); first < share_start(x, share + 1);
             first += STRIP) {
            combine_strip(x, weights, weight_step, y.count, first, strips + share * room);
            for (int j = 0; j < y.count; j++)
                memcpy(fs_tall_column(y, j) + first, strips[share * room + j], sizeof *strips);
        }
    return FS_OK;
}
