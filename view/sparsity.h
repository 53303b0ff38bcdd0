// The pattern of a mesh's stiffness matrix under three numberings of its nodes.
#pragma once

#include "mesh/mesh.h"
#include "view/canvas.h"

enum { FS_NUMBERINGS = 3 };

// All count unknowns, three to a node.
typedef struct {
    const char *name;
    double bandwidth;      // how far the farthest entry is from the diagonal
    double mean_bandwidth; // the same for each row, on average
    double factor_entries; // of the Cholesky factor, with its diagonal
    double fill;           // those over the entries of the matrix's own lower triangle
} fs_numbering_cost;

// By the file's ids, as the solver numbers them, and by nested dissection.
fs_status fs_draw_sparsity(fs_pool *pool, const fs_mesh *mesh, const char *title, fs_canvas *canvas,
                           fs_numbering_cost costs[FS_NUMBERINGS], fs_error *error);
