#include "sparse/pieces.h"

#include <string.h>

#define NUMBER double
#define KERNEL fs_double_kernel
#include "sparse/cpu/pieces_template.h"

enum { HASH_BITS = 14 };
_Static_assert(FS_CHUNK *FS_MAX_PIECE_ROWS < 1 << HASH_BITS, "a chunk's rows must fit the table");

// Gives the rows of a chunk their slots, in order of first use. Returns the number of slots.
static fs_index assign_chunk(const fs_index *rows, fs_index count, uint16_t *slots)
{
    uint16_t first_use[1 << HASH_BITS] = {0}; // position in `rows`, plus one
    uint16_t slot_count = 0;
    for (fs_index k = 0; k < count; k++) {
        uint32_t at = ((uint32_t)rows[k] * 2654435761U) >> (32 - HASH_BITS);
        while (first_use[at] && rows[first_use[at] - 1] != rows[k])
            at = (at + 1) % (1 << HASH_BITS);
        if (first_use[at]) {
            slots[k] = slots[first_use[at] - 1];
        } else {
            first_use[at] = (uint16_t)(k + 1);
            slots[k] = slot_count++;
        }
    }
    return slot_count;
}

static fs_status split_row_slots(fs_pool *pool, const fs_lists *row_slots, fs_pieces *pieces,
                                 fs_error *error)
{
    const fs_index rows = row_slots->count, slot_count = row_slots->start[rows];
    fs_lists *further = &pieces->further_slots;
    *further = (fs_lists){rows, FS_NEW(pool, fs_index, rows + 1)};
    pieces->first_slots = FS_NEW(pool, fs_index, rows);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index row = 0; row < rows; row++) {
        const fs_index length = row_slots->start[row + 1] - row_slots->start[row];
        pieces->first_slots[row] =
            length > 0 ? row_slots->items[row_slots->start[row]] : slot_count;
        further->start[row + 1] = FS_MAX(length - 1, 0);
    }
    FS_TRY(fs_lists_allocate_items(pool, further, error));
    pieces->further_rows = FS_NEW(pool, fs_index, further->start[rows]);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index row = 0; row < rows; row++)
        for (fs_index k = further->start[row]; k < further->start[row + 1]; k++) {
            further->items[k] =
                row_slots->items[row_slots->start[row] + 1 + k - further->start[row]];
            pieces->further_rows[k] = row;
        }
    return FS_OK;
}

fs_status fs_pieces_assign_slots(fs_pool *pool, fs_pieces *pieces, fs_error *error)
{
    const fs_index total = fs_list_start(&pieces->rows, pieces->rows.count);
    const fs_index per_chunk = FS_CHUNK * pieces->rows.length,
                   chunks = fs_pieces_chunk_count(pieces);
    pieces->slots = FS_NEW(pool, uint16_t, total);
    pieces->chunk_start = FS_NEW(pool, fs_index, chunks + 1);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index chunk = 0; chunk < chunks; chunk++) {
        const fs_index first = chunk * per_chunk;
        pieces->chunk_start[chunk + 1] = assign_chunk(
            pieces->rows.items + first, FS_MIN(per_chunk, total - first), pieces->slots + first);
    }

    FS_SCRATCH(scratch);
    fs_lists chunk_rows = {.count = chunks, .start = pieces->chunk_start};
    FS_TRY(fs_lists_allocate_items(&scratch, &chunk_rows, error));
#pragma omp parallel for
    for (fs_index chunk = 0; chunk < chunks; chunk++)
        for (fs_index k = chunk * per_chunk; k < FS_MIN(total, (chunk + 1) * per_chunk); k++)
            chunk_rows.items[chunk_rows.start[chunk] + pieces->slots[k]] = pieces->rows.items[k];

    const fs_lists slot_rows = {chunk_rows.start[chunks], .items = chunk_rows.items, .length = 1};
    fs_lists row_slots;
    FS_TRY(fs_lists_transpose(&scratch, &slot_rows, pieces->row_count, &row_slots, NULL, error));
    return split_row_slots(pool, &row_slots, pieces, error);
}

void fs_pieces_multiply(const fs_pieces *pieces, fs_double_kernel *kernel, const double *data,
                        const double *x, double *slots, double *y)
{

#pragma omp parallel if (pieces->rows.count > FS_CHUNK)
    {
#pragma omp for
        for (fs_index chunk = 0; chunk < fs_pieces_chunk_count(pieces); chunk++)
            multiply_chunk(pieces, kernel, data, chunk, x, slots);
#pragma omp for nowait
        for (fs_index first = 0; first < pieces->row_count; first += FS_STRIP) {
            double sums[FS_STRIP * FS_SLOT];
            const fs_index count = FS_MIN(FS_STRIP, pieces->row_count - first);
            gather_slots(pieces, slots, first, count, sums);
            memcpy(y + (size_t)first * pieces->width, sums,
                   (size_t)count * pieces->width * sizeof *y);
        }
    }
}
