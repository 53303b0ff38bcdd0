// The outer faces of one selection of a tie. Many ties may share one large surface, so a side can
// be kept from one tie to the next, and gives the faces near a place without a pass over them all.
#pragma once

#include "mesh/box_tree.h"
#include "solver/constraints/mortar/segments.h"
#include "solver/constraints/ties.h"

enum { FS_FACES_IN_BOX = 32 };

// Starts zeroed; release its pool when done, after a failure too.
typedef struct {
    fs_pool pool;
    const fs_region *region;
    double within;
    fs_index count;
    fs_tie_face *faces; // by ascending key
    fs_bounds *boxes;   // around each FS_FACES_IN_BOX of them, and all that they reach
    fs_bounds whole;
    double inradius; // the mean distance from centre to edge; of the triangles between its nodes
} fs_tie_side;

// `reaches` is how many times its own reach a face looks.
fs_status fs_select_tie_side(const fs_mesh *mesh, const fs_tie_entry *tie, const fs_region *region,
                             double reaches, fs_tie_side *side, fs_warnings *warnings,
                             fs_error *error);

// Whether selecting would plainly give this side again.
bool fs_is_same_side(const fs_tie_side *side, const fs_tie_entry *tie, const fs_region *region);
