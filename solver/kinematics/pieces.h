// The model as rigid pieces, pinned to each other at the nodes that they share.
#pragma once

#include "mesh/incidence.h"
#include "solver/kinematics/restraint.h"
#include "solver/model.h"

// A piece is a body, or several bodies that plainly cannot move against each other.
typedef struct {
    fs_index count;
    fs_index *of_elements;
    fs_restraint *restraints; // by the supports and by the fixed pieces
    fs_index loose_count;     // of pieces that are not plainly fixed; if 0, the lists may be unset
    fs_lists at_nodes, nodes;
} fs_rigid_pieces;

// A piece is plainly fixed if its supports and its pins to fixed pieces leave it no motion.
fs_status fs_find_pieces(fs_pool *pool, const fs_model *model, const fs_bodies *bodies,
                         fs_rigid_pieces *pieces, fs_error *error);
