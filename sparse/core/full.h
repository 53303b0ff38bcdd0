// A dense matrix of scalars, stored once for itself and its transpose.
//
// Rows are padded with zeros to whole quads. A product first sums segments of each row or column
// into the matrix's slots, so that any shape keeps a device busy and no sum is long.
#pragma once

#include "base/lists.h"

enum { FS_QUAD = 4, FS_TILE = 128 };

typedef struct {
    fs_index rows, quads; // as stored
    int across;           // quads that a tile of FS_TILE threads takes side by side
    fs_index span;        // of a segment: quads of a row, or rows for the transpose
    fs_index segments;    // of each entry of the product
} fs_full_layout;

static inline fs_full_layout fs_full_layout_of(fs_index rows, fs_index columns, bool transposed)
{
    fs_full_layout layout = {
        .rows = rows, .quads = columns / FS_QUAD + (columns % FS_QUAD != 0), .across = 1};
    while (layout.across < FS_MIN(layout.quads, 32))
        layout.across *= 2;
    const int64_t length = transposed ? rows : layout.quads,
                  side = transposed ? FS_TILE / layout.across : layout.across,
                  rounds = FS_MAX((length + side - 1) / side, 1), most = transposed ? 128 : 16;
    layout.segments = (fs_index)((rounds + most - 1) / most);
    layout.span = (fs_index)((rounds + layout.segments - 1) / layout.segments * side);
    return layout;
}
