// The faces that a tie selects, each with the part that it belongs to.
#pragma once

#include "solver/constraints/mortar/surface.h"

// The sides of the latest tie. Starts zeroed but for the reach; release it when done.
typedef struct {
    double reaches; // how many times its own reach a face looks
    fs_tie_side sides[2];
} fs_tie_sides;

void fs_release_tie_sides(fs_tie_sides *latest);

// There are at least two parts: the two selections, or else the connected components. The faces
// come part by part. Of the wider of two selections, those far from the other may be left out.
fs_status fs_select_tie_faces(fs_pool *pool, const fs_model *model, const fs_tie_entry *tie,
                              fs_tie_sides *latest, fs_tie_face **faces, fs_index *count,
                              fs_warnings *warnings, fs_error *error);
