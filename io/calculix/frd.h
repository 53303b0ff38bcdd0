// CalculiX's .frd file, in the long text format: the mesh, then blocks of values at its nodes.
#pragma once

#include "base/platform.h"
#include "io/calculix/frame.h"

enum { FS_CCX_ID_WIDTH = 10 };

fs_status fs_ccx_order_by_id(fs_pool *pool, const fs_id_map *map, fs_index count, fs_index **order,
                             fs_error *error);

// Starts zeroed but for the output; release its pool when done.
typedef struct {
    fs_output output;
    fs_pool pool;
    fs_index node_count, *nodes; // by ascending id; numbered as by fs_ccx_nodal_values
    int block_count, frame_count;
} fs_frd;

// The mesh's ids must be mapped, and fit their columns.
fs_status fs_frd_begin(fs_frd *frd, const fs_deck_requests *deck, const fs_model *model,
                       fs_error *error);
fs_status fs_frd_add_frame(fs_frd *frd, const fs_ccx_frame *frame, fs_error *error);
fs_status fs_frd_end(fs_frd *frd, fs_error *error);
