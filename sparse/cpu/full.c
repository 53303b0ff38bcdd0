#include "sparse/cpu/full.h"

#include "base/simd.h"

// Entries of the product in one chunk.
enum { ROWS = 16, COLUMNS = 2048 };

static fs_index entries_in_chunk(const fs_matrix *matrix)
{
    return matrix->kind == FS_FULL ? ROWS : COLUMNS;
}

fs_index fs_cpu_full_chunk_count(const fs_matrix *matrix)
{
    return ((matrix->rows - 1) / entries_in_chunk(matrix) + 1) * matrix->layout.segments;
}

FS_SIMD_CLONES static float dot(size_t count, const float *a, const float *x)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * x[i];
    return sum;
}

FS_SIMD_CLONES static void add_row(size_t count, float factor, const float *restrict row,
                                   float *restrict sums)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += factor * row[i];
}

void fs_cpu_multiply_full_chunk(const fs_matrix *matrix, fs_index chunk, const float *x)
{
    const fs_full_layout layout = matrix->layout;
    const size_t segments = (size_t)layout.segments, segment = (size_t)chunk % segments,
                 first = (size_t)chunk / segments * entries_in_chunk(matrix),
                 count = FS_MIN((size_t)entries_in_chunk(matrix), matrix->rows - first),
                 span = (size_t)layout.span * (matrix->kind == FS_FULL ? FS_QUAD : 1),
                 begin = FS_MIN(segment * span, (size_t)matrix->columns),
                 end = FS_MIN(begin + span, (size_t)matrix->columns),
                 step = (size_t)layout.quads * FS_QUAD;
    const float *values = fs_full_values(matrix)->host;
    float sums[COLUMNS], *slots = matrix->slots.single.values.host;
    for (size_t i = 0; i < count; i++)
        sums[i] = matrix->kind == FS_FULL
                      ? dot(end - begin, values + (first + i) * step + begin, x + begin)
                      : 0;
    for (size_t row = begin; row < end && matrix->kind != FS_FULL; row++)
        add_row(count, x[row], values + row * step + first, sums);
    for (size_t i = 0; i < count; i++)
        slots[(first + i) * segments + segment] = sums[i];
}

void fs_cpu_gather_full(const fs_matrix *matrix, fs_index first, fs_index count, float *y)
{
    const size_t segments = (size_t)matrix->layout.segments;
    const float *slots = (const float *)matrix->slots.single.values.host + first * segments;
    for (size_t i = 0; i < (size_t)count; i++) {
        double sum = 0;
        for (size_t segment = 0; segment < segments; segment++)
            sum += slots[i * segments + segment];
        y[i] = (float)sum;
    }
}
