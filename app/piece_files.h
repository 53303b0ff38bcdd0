// A cluster's results. Each rank writes its pieces into the folder NAME.pieces, as 3.vtu,
// 3.CASE.vtu or 3.post.res; the leader lists them in NAME.pvtu, NAME.CASE.pvtu and NAME.post.lst.
#pragma once

#include "app/outputs.h"
#include "mesh/write/grid.h"

// Refuses what would fail only after the solve, or replace the mesh.
fs_status fs_check_piece_names(const fs_outputs *outputs, const char *mesh_path, fs_error *error);

// Gives this rank its piece of a result, and drafts that for ParaView. `index` counts through the
// results, then the envelopes.
fs_status fs_draft_piece(fs_pool *pool, fs_outputs *outputs, int index, const fs_grid *whole,
                         fs_grid *piece, fs_error *error);

// A further piece of this rank's, after that.
fs_output fs_begin_piece(const fs_outputs *outputs, const char *ending);
fs_status fs_end_piece(const fs_outputs *outputs, const char *ending, fs_output *file,
                       fs_error *error);

fs_status fs_draft_gid_list(fs_outputs *outputs, fs_error *error);

// For the leader, once all ranks have ended their files.
fs_status fs_publish_pieces(const fs_outputs *outputs, fs_error *error);
