// Anchors: one constrained direction for each free motion, which makes the stiffness positive
// definite.
#pragma once

#include "solver/constraints/free_motions.h"

typedef struct {
    fs_index node;
    fs_vector3 direction; // of unit length, and square to those that the node holds
} fs_anchor;

// By ascending node.
typedef FS_GROWING(fs_anchor) fs_anchors;

// Chooses them among the directions that the model leaves free, as far apart as the motions allow.
fs_status fs_choose_anchors(fs_pool *pool, const fs_step *step, const fs_free_motions *motions,
                            fs_anchors *anchors, fs_error *error);

// Holds them beside the model's supports, and resolves its relations anew.
fs_status fs_set_anchors(fs_step *step, fs_anchors anchors, fs_error *error);
