// How the products of a matrix of pieces are summed.
//
// Kernels take a batch of pieces at once, one to a SIMD lane. Threads take chunks of consecutive
// pieces and sum into slots of the chunk's own; each row then gathers its slots in a fixed order.
#pragma once

#include "sparse/core/vector.h"

enum {
    FS_CHUNK = 1024,
    FS_STRIP = 256,         // the most rows that are gathered at once
    FS_MAX_LANES_DATA = 64, // for each piece, in a block of columns
};

struct fs_piece_layout {
    fs_pool pool;
    fs_lists rows; // of each piece; all have the same length
    fs_index row_count;
    int width;

    uint16_t *slots;       // like rows.items: the slot within the chunk
    fs_index *chunk_start; // each chunk's first slot
    // Most rows have one slot. The others' further slots are listed apart, by row, so that
    // gathering has no loop of unforeseeable length.
    fs_index *first_slots;
    fs_lists further_slots;
    fs_index *further_rows;
    double *sums; // the slots of a product in double
};

static inline fs_index fs_pieces_batch_count(const fs_piece_layout *layout)
{
    return (layout->rows.count + FS_BATCH - 1) / FS_BATCH;
}

static inline fs_index fs_pieces_chunk_count(const fs_piece_layout *layout)
{
    return (layout->rows.count + FS_CHUNK - 1) / FS_CHUNK;
}

// Those of all chunks, and one of zeros for rows that no piece has.
static inline fs_index fs_slot_count(const fs_piece_layout *layout)
{
    return layout->chunk_start[fs_pieces_chunk_count(layout)] + 1;
}
