// A cluster's results. Each rank writes its pieces into the folder NAME.pieces, as 3.vtu,
// 3.CASE.vtu or 3.post.res; the leader lists them in NAME.pvtu, NAME.CASE.pvtu and NAME.post.lst.
#pragma once

#include "mesh/write/grid.h"
#include "solver/program/outputs.h"

// Starts zeroed but for the first.
typedef struct {
    fs_outputs *outputs;
    fs_output gid_results; // open from the first step on
    int gid_step_count;
} fs_piece_files;

// Refuses what would fail only after the solve.
fs_status fs_check_piece_names(const fs_outputs *outputs, fs_error *error);

// `index` counts through the results, then the envelopes.
fs_status fs_draft_piece(fs_piece_files *files, int index, const fs_grid *whole, fs_error *error);
fs_status fs_end_piece_files(fs_piece_files *files, fs_error *error);

// For the leader, once all ranks have ended their files.
fs_status fs_publish_pieces(const fs_outputs *outputs, fs_error *error);
