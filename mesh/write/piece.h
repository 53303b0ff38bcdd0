// A grid in pieces, one for each rank, and the lists that join them again.
#pragma once

#include "mesh/share.h"
#include "mesh/write/grid.h"

// A rank's cells, with the points that they use. It borrows from the whole.
fs_status fs_cut_piece(fs_pool *pool, const fs_grid *whole, fs_rank rank, fs_grid *piece,
                       fs_error *error);

// Piece 3 is the file FOLDER/3ENDING, counted from the list's own folder.
typedef struct {
    const char *folder, *ending;
    int count;
} fs_piece_names;

// All pieces have the arrays of this one.
fs_status fs_write_pvtu(const fs_grid *piece, fs_piece_names names, fs_output *output,
                        fs_error *error);
fs_status fs_write_gid_list(fs_piece_names names, fs_output *output, fs_error *error);
