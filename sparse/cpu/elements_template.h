// The product of a sum of elements, in the precision that NUMBER and KERNEL name.
#include "base/simd.h"
#include "sparse/core/elements.h"

#include <string.h>

typedef NUMBER slot_value
    __attribute__((vector_size(FS_SLOT * sizeof(NUMBER)), aligned(4), may_alias));

FS_SPECIALISED void multiply_batch(const fs_elements *elements, KERNEL *kernel, const NUMBER *data,
                                   fs_index batch, int lanes, int length, const NUMBER *x,
                                   slot_value *sums)
{
    const fs_layout *layout = elements->layout;
    _Alignas(64) NUMBER values[FS_MAX_NODES_IN_ELEMENT][FS_BATCH][FS_SLOT];
    _Alignas(64) NUMBER results[FS_MAX_NODES_IN_ELEMENT][FS_BATCH][FS_SLOT];
    const fs_index *rows = layout->rows.items + (size_t)batch * FS_BATCH * length;
    const uint16_t *slots = layout->slots + (size_t)batch * FS_BATCH * length;
    const size_t width = (size_t)layout->width;

    // The kernel would otherwise wait for its data.
    const fs_index start = elements->data_start[batch],
                   data_count = elements->data_start[batch + 1] - start;
    data += (size_t)start * FS_BATCH;
    for (size_t at = 0; at < (size_t)data_count * FS_BATCH; at += 64 / sizeof *data)
        __builtin_prefetch(data + at);

    if (lanes < FS_BATCH || !x)
        memset(values, 0, (size_t)length * sizeof *values);
    // Vectors in float are a pool's memory, but those in double may end with their last row.
    const size_t readable = _Generic(*x, float
                                     : SIZE_MAX, double
                                     : (size_t)layout->row_count *width);
    for (int lane = 0; lane < lanes && x; lane++)
        for (int a = 0; a < length; a++) {
            const size_t at = rows[lane * length + a] * width;
            if (__builtin_expect(at + FS_SLOT <= readable, 1))
                *(slot_value *)values[a][lane] = *(const slot_value *)(x + at);
            else
                for (size_t c = 0; c < FS_SLOT; c++)
                    values[a][lane][c] = c < width ? x[at + c] : 0;
        }

    kernel(data, data_count, values, results);

    for (int lane = 0; lane < lanes; lane++)
        for (int a = 0; a < length; a++)
            sums[slots[lane * length + a]] += *(slot_value *)results[a][lane];
}

FS_SIMD_CLONES static void multiply_chunk(const fs_elements *elements, KERNEL *kernel,
                                          const NUMBER *data, fs_index chunk, const NUMBER *x,
                                          NUMBER *slots)
{
    const fs_layout *layout = elements->layout;
    slot_value *sums = (slot_value *)slots + layout->chunk_start[chunk];
    memset(sums, 0,
           (size_t)(layout->chunk_start[chunk + 1] - layout->chunk_start[chunk]) * sizeof *sums);
    const fs_index end = FS_MIN(layout->rows.count, (chunk + 1) * FS_CHUNK);
    for (fs_index first = chunk * FS_CHUNK; first < end; first += FS_BATCH) {
        const int lanes = FS_MIN(FS_BATCH, end - first), length = layout->rows.length;
        if (length == 10) // the usual lengths are unrolled
            multiply_batch(elements, kernel, data, first / FS_BATCH, lanes, 10, x, sums);
        else if (length == 8)
            multiply_batch(elements, kernel, data, first / FS_BATCH, lanes, 8, x, sums);
        else
            multiply_batch(elements, kernel, data, first / FS_BATCH, lanes, length, x, sums);
    }
}

// Sets the rows to the sums of their slots, or adds those to them.
FS_SIMD_CLONES static void gather_slots(const fs_layout *layout, const NUMBER *slots,
                                        fs_index first, fs_index count, bool adds,
                                        slot_value *restrict rows)
{
    const slot_value *values = (const slot_value *)slots;
    const fs_index *first_slots = layout->first_slots + first, *further_rows = layout->further_rows;
    const fs_index *further = layout->further_slots.items,
                   *start = layout->further_slots.start + first;
    for (fs_index i = 0; i < count && !adds; i++)
        rows[i] = values[first_slots[i]];
    for (fs_index i = 0; i < count && adds; i++)
        rows[i] += values[first_slots[i]];
    for (fs_index k = start[0], end = start[count]; k < end; k++)
        rows[further_rows[k] - first] += values[further[k]];
}

// `packed` needs room for a whole slot at its last row.
FS_SIMD_CLONES static void pack_rows(const slot_value *rows, fs_index count, size_t width,
                                     NUMBER *packed)
{
    for (fs_index i = 0; i < count; i++)
        *(slot_value *)(packed + i * width) = rows[i];
}
