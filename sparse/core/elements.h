// How the products of sets of elements are summed.
//
// Kernels take a batch of elements at once, one to a SIMD lane. Threads take chunks of consecutive
// elements and sum into slots of the chunk's own; each row then gathers its slots in a fixed order,
// set after set.
#pragma once

#include "sparse/core/vector.h"

enum {
    FS_CHUNK = 1024,
    FS_STRIP = 256,           // the most rows that are gathered at once
    FS_MAX_LANES_DATA = 1024, // for each element, in a block of columns
};

struct fs_layout {
    fs_pool pool;
    fs_lists rows; // of each element; all have the same length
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

static inline fs_index fs_batch_count(const fs_layout *layout)
{
    return (layout->rows.count + FS_BATCH - 1) / FS_BATCH;
}

static inline fs_index fs_chunk_count(const fs_layout *layout)
{
    return (layout->rows.count + FS_CHUNK - 1) / FS_CHUNK;
}

// Those of all chunks, and one of zeros for rows that no element has.
static inline fs_index fs_slot_count(const fs_layout *layout)
{
    return layout->chunk_start[fs_chunk_count(layout)] + 1;
}

// The nodes that all of an operator's sets share, once its `pieces` have become one of them.
static inline fs_index fs_node_count_of(const fs_operator *a)
{
    return a->sets->layout->row_count;
}

static inline int fs_width_of(const fs_operator *a)
{
    return a->sets->layout->width;
}
