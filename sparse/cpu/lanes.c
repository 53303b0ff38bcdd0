#include "sparse/cpu/lanes.h"

#include "base/simd.h"

#include <string.h>

// Of an element's data. Asking for more at once would only wait, and the processor reads on itself.
enum { PREFETCHED = 40 };

typedef float slot __attribute__((vector_size(16), aligned(4), may_alias));
typedef float eight __attribute__((vector_size(32), aligned(4), may_alias));

#if defined(__clang__) || __GNUC__ >= 12
#define PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#define JOIN(a, b) PICK(a, b, 0, 1, 2, 3, 4, 5, 6, 7)
#else
typedef int eight_places __attribute__((vector_size(32)));
#define PICK(a, b, ...) __builtin_shuffle(a, b, (eight_places){__VA_ARGS__})
#define JOIN(a, b) ((eight){(a)[0], (a)[1], (a)[2], (a)[3], (b)[0], (b)[1], (b)[2], (b)[3]})
#endif

// The two squares of 4 x 4 that lie side by side.
FS_SPECIALISED void transpose(eight rows[4])
{
    const eight a = PICK(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13),
                b = PICK(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15),
                c = PICK(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13),
                d = PICK(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
    rows[0] = PICK(a, c, 0, 1, 8, 9, 4, 5, 12, 13);
    rows[1] = PICK(a, c, 2, 3, 10, 11, 6, 7, 14, 15);
    rows[2] = PICK(b, d, 0, 1, 8, 9, 4, 5, 12, 13);
    rows[3] = PICK(b, d, 2, 3, 10, 11, 6, 7, 14, 15);
}

// Lanes past the last element repeat it.
FS_SPECIALISED void take_values(const fs_index *nodes, size_t length, size_t width, size_t last,
                                const float *x, float lanes[][FS_SLOT][FS_BATCH])
{
    for (size_t first = 0; first < FS_BATCH; first += 8)
        for (size_t a = 0; a < length; a++) {
            eight rows[4];
            FS_UNROLL
            for (size_t k = 0; k < 4; k++) {
                const slot low = *(const slot *)(x + nodes[FS_MIN(first + k, last) * length + a] *
                                                         width),
                           high =
                               *(const slot *)(x + nodes[FS_MIN(first + k + 4, last) * length + a] *
                                                       width);
                rows[k] = JOIN(low, high);
            }
            transpose(rows);
            FS_UNROLL
            for (size_t c = 0; c < FS_SLOT; c++)
                *(eight *)&lanes[a][c][first] = rows[c];
        }
}

FS_SPECIALISED void add_results(const uint16_t *places, size_t length, size_t last,
                                float lanes[][FS_SLOT][FS_BATCH], slot *sums)
{
    for (size_t first = 0; first < FS_BATCH; first += 8)
        for (size_t a = 0; a < length; a++) {
            eight rows[4];
            FS_UNROLL
            for (size_t c = 0; c < FS_SLOT; c++)
                rows[c] = *(const eight *)&lanes[a][c][first];
            transpose(rows);
            FS_UNROLL
            for (size_t k = 0; k < 8; k++)
                if (first + k <= last)
                    sums[places[(first + k) * length + a]] += ((const slot *)&rows[k % 4])[k / 4];
        }
}

FS_SPECIALISED void multiply_batch(const fs_rounded_set *set, size_t batch, size_t length,
                                   size_t width, size_t last, const float *x, slot *sums)
{
    const fs_layout *layout = set->given.layout;
    const fs_index *start = set->given.data_start + batch;
    const float *data = (const float *)set->data.host + (size_t)start[0] * FS_BATCH;
    for (size_t k = 0; k < FS_MIN((size_t)(start[1] - start[0]), PREFETCHED); k++)
        __builtin_prefetch(data + k * FS_BATCH);
    _Alignas(64) float lanes[FS_MAX_NODES_IN_ELEMENT][FS_SLOT][FS_BATCH];
    take_values(layout->rows.items + batch * FS_BATCH * length, length, width, last, x, lanes);
    set->given.in_lanes(data, start[1] - start[0], lanes);
    add_results(layout->slots + batch * FS_BATCH * length, length, last, lanes, sums);
}

FS_SIMD_CLONES void fs_cpu_multiply_in_lanes(const fs_rounded_set *set, fs_index chunk,
                                             const float *x, float *slots)
{
    const fs_layout *layout = set->given.layout;
    const fs_index *slot_start = layout->chunk_start + chunk;
    const size_t length = (size_t)layout->rows.length, width = (size_t)layout->width,
                 end = (size_t)FS_MIN(layout->rows.count, (chunk + 1) * FS_CHUNK);
    slot *sums = (slot *)slots + slot_start[0];
    memset(sums, 0, (size_t)(slot_start[1] - slot_start[0]) * sizeof *sums);
    for (size_t first = (size_t)chunk * FS_CHUNK; first < end; first += FS_BATCH) {
        const size_t batch = first / FS_BATCH, last = FS_MIN(end - first, FS_BATCH) - 1;
        const bool is_usual = width == 3 && last == FS_BATCH - 1; // so its strides are constants
        if (is_usual && length == 10)
            multiply_batch(set, batch, 10, 3, FS_BATCH - 1, x, sums);
        else if (is_usual && length == 8)
            multiply_batch(set, batch, 8, 3, FS_BATCH - 1, x, sums);
        else if (is_usual && length == 20)
            multiply_batch(set, batch, 20, 3, FS_BATCH - 1, x, sums);
        else
            multiply_batch(set, batch, length, width, last, x, sums);
    }
}
