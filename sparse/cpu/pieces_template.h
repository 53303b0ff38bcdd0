// The product of a sum of pieces, in the precision that NUMBER and KERNEL name.
#include "base/simd.h"
#include "sparse/pieces.h"

#include <string.h>

typedef NUMBER slot_value
    __attribute__((vector_size(FS_SLOT * sizeof(NUMBER)), aligned(4), may_alias));

FS_SPECIALISED void multiply_batch(const fs_pieces *pieces, KERNEL *kernel, const NUMBER *data,
                                   fs_index batch, int lanes, int length, const NUMBER *x,
                                   slot_value *sums)
{
    _Alignas(64) NUMBER values[FS_MAX_PIECE_ROWS][FS_BATCH][FS_SLOT];
    _Alignas(64) NUMBER results[FS_MAX_PIECE_ROWS][FS_BATCH][FS_SLOT];
    const fs_index *rows = pieces->rows.items + (size_t)batch * FS_BATCH * length;
    const uint16_t *slots = pieces->slots + (size_t)batch * FS_BATCH * length;
    const size_t width = (size_t)pieces->width;

    // The kernel would otherwise wait for its data.
    const fs_index start = pieces->data_start[batch],
                   data_count = pieces->data_start[batch + 1] - start;
    data += (size_t)start * FS_BATCH;
    for (size_t at = 0; at < (size_t)data_count * FS_BATCH; at += 64 / sizeof *data)
        __builtin_prefetch(data + at);

    if (lanes < FS_BATCH)
        memset(values, 0, sizeof values);
    for (int lane = 0; lane < lanes && x; lane++)
        for (int a = 0; a < length; a++)
            *(slot_value *)values[a][lane] =
                *(const slot_value *)(x + rows[lane * length + a] * width);

    kernel(data, data_count, values, results);

    for (int lane = 0; lane < lanes; lane++)
        for (int a = 0; a < length; a++)
            sums[slots[lane * length + a]] += *(slot_value *)results[a][lane];
}

FS_SIMD_CLONES static void multiply_chunk(const fs_pieces *pieces, KERNEL *kernel,
                                          const NUMBER *data, fs_index chunk, const NUMBER *x,
                                          NUMBER *slots)
{
    slot_value *sums = (slot_value *)slots + pieces->chunk_start[chunk];
    memset(sums, 0,
           (size_t)(pieces->chunk_start[chunk + 1] - pieces->chunk_start[chunk]) * sizeof *sums);
    const fs_index end = FS_MIN(pieces->rows.count, (chunk + 1) * FS_CHUNK);
    for (fs_index first = chunk * FS_CHUNK; first < end; first += FS_BATCH) {
        const int lanes = FS_MIN(FS_BATCH, end - first), length = pieces->rows.length;
        if (length == FS_MAX_PIECE_ROWS)
            multiply_batch(pieces, kernel, data, first / FS_BATCH, lanes, FS_MAX_PIECE_ROWS, x,
                           sums);
        else
            multiply_batch(pieces, kernel, data, first / FS_BATCH, lanes, length, x, sums);
    }
}

// `sums` needs room for a whole slot at its last row.
FS_SIMD_CLONES static void gather_slots(const fs_pieces *pieces, const NUMBER *slots,
                                        fs_index first, fs_index count, NUMBER *sums)
{
    const slot_value *values = (const slot_value *)slots;
    const fs_index *first_slots = pieces->first_slots + first, *further_rows = pieces->further_rows;
    const fs_index *further = pieces->further_slots.items,
                   *start = pieces->further_slots.start + first;
    const size_t width = (size_t)pieces->width;
    slot_value padded[FS_STRIP];
    for (fs_index i = 0; i < count; i++)
        padded[i] = values[first_slots[i]];
    for (fs_index k = start[0], end = start[count]; k < end; k++)
        padded[further_rows[k] - first] += values[further[k]];
    for (fs_index i = 0; i < count; i++)
        *(slot_value *)(sums + i * width) = padded[i];
}
