#include "sparse/core/linked.h"

#include "base/numeric/host_vector.h"
#include "sparse/core/expression.h"

#include <math.h>

static size_t block_size(const fs_block_matrix *matrix)
{
    return (size_t)matrix->height * (size_t)matrix->width;
}

void fs_add_linked(const fs_block_matrix *links, double *work, double *x)
{
    if (!links->values)
        return;
    fs_combine((size_t)links->pattern.count * links->height, work, 1, x, 0, x);
    fs_block_matrix_accumulate(links, 1, work, x);
}

void fs_add_diagonal(const fs_block_matrix *added, double scale, double *diagonal)
{
    const size_t size = block_size(added);
    for (fs_index row = 0; added->values && row < added->pattern.count; row++)
        for (fs_index k = added->pattern.start[row]; k < added->pattern.start[row + 1]; k++)
            for (size_t i = 0; i < size && added->pattern.items[k] == row; i++)
                diagonal[size * row + i] += scale * fs_block(added, k)[i];
}

static double block_norm(const double *block, size_t size)
{
    double sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += block[i] * block[i];
    return sqrt(sum);
}

// Each master takes L' D L / share from the nodes that follow it, where the shares of one
// follower's masters sum to 1. Cauchy's inequality makes that a bound.
fs_status fs_add_linked_diagonal(const fs_block_matrix *links, const fs_block_matrix *transposed,
                                 double *diagonal, fs_error *error)
{
    const fs_index count = links->pattern.count;
    const int order = links->height;
    const size_t size = block_size(links);
    FS_SCRATCH(scratch);
    double *totals = FS_NEW(&scratch, double, count), *own = FS_NEW(&scratch, double, size *count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_combine(size * count, own, 1, diagonal, 0, diagonal);
#pragma omp parallel for schedule(static, 256)
    for (fs_index node = 0; node < count; node++)
        for (fs_index k = links->pattern.start[node]; k < links->pattern.start[node + 1]; k++)
            totals[node] += block_norm(fs_block(links, k), size);
#pragma omp parallel for schedule(static, 256)
    for (fs_index master = 0; master < count; master++)
        for (fs_index k = transposed->pattern.start[master];
             k < transposed->pattern.start[master + 1]; k++) {
            const fs_index follower = transposed->pattern.items[k];
            const double *link =
                fs_block(links, fs_block_position(&links->pattern, follower, master));
            const double norm = block_norm(link, size);
            double term[FS_MAX_BLOCK];
            fs_block_multiply(order, order, order, own + size * follower, link, term);
            fs_block_multiply(order, order, order, fs_block(transposed, k), term, term);
            for (size_t i = 0; i < size && norm > 0; i++)
                diagonal[size * master + i] += term[i] * totals[follower] / norm;
        }
    return FS_OK;
}

enum { ELEMENTS, ADDED, LINKS, TRANSPOSED_LINKS, PART_COUNT };

typedef struct {
    fs_matrix whole, parts[PART_COUNT];
    fs_work_vector expanded, product, result;
} float_operator;

static fs_vector *apply_in_float(void *context, fs_device *device, fs_vector *x)
{
    float_operator *a = context;
    if (a->parts[LINKS].rows > 0) {
        fs_vector *expanded = fs_work_with(&a->expanded, x->columns);
        FS_ASSIGN(device, expanded, fs_times(1, x), fs_product(1, &a->parts[LINKS], x));
        x = expanded;
    }
    fs_vector *product = fs_work_with(&a->product, x->columns);
    FS_ASSIGN(device, product, fs_product(1, &a->parts[ELEMENTS], x),
              fs_product(1, &a->parts[ADDED], a->parts[ADDED].rows > 0 ? x : NULL));
    if (a->parts[TRANSPOSED_LINKS].rows == 0)
        return product;
    fs_vector *result = fs_work_with(&a->result, x->columns);
    FS_ASSIGN(device, result, fs_times(1, product),
              fs_product(1, &a->parts[TRANSPOSED_LINKS], product));
    return result;
}

static fs_status round_added(fs_pool *pool, const fs_block_matrix *added, double scale,
                             fs_matrix *rounded, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_block_matrix scaled = *added;
    FS_TRY(fs_block_matrix_allocate(&scratch, &scaled, error));
    fs_combine(block_size(added) * added->pattern.start[added->pattern.count], scaled.values, scale,
               added->values, 0, scaled.values);
    return fs_matrix_from_blocks(pool, &scaled, 0, rounded, error);
}

fs_status fs_link_in_float(fs_pool *pool, const fs_matrix *elements, const fs_block_matrix *added,
                           double scale, const fs_block_matrix *links,
                           const fs_block_matrix *transposed_links, fs_matrix **matrix,
                           fs_error *error)
{
    const fs_index rows = elements->rows;
    const int width = elements->width;
    float_operator *a = FS_NEW(pool, float_operator, 1);
    FS_CHECK_MEMORY(pool, error);
    a->parts[ELEMENTS] = *elements;
    *matrix = &a->parts[ELEMENTS];
    if (!transposed_links->values && !added->values)
        return FS_OK;

    a->whole =
        (fs_matrix){FS_COMPOSED,  rows,       rows,    width, width, .compose = apply_in_float,
                    .context = a, PART_COUNT, a->parts};
    *matrix = &a->whole;
    a->expanded = a->product = a->result = fs_work_vector_of(pool, rows, width);
    if (added->values)
        FS_TRY(round_added(pool, added, scale, &a->parts[ADDED], error));
    if (links->values)
        FS_TRY(fs_matrix_from_blocks(pool, links, 0, &a->parts[LINKS], error));
    if (transposed_links->values)
        FS_TRY(
            fs_matrix_from_blocks(pool, transposed_links, 0, &a->parts[TRANSPOSED_LINKS], error));
    return FS_OK;
}
