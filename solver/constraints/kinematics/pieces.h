// The model as rigid pieces, pinned to each other at the nodes that they share.
#pragma once

#include "mesh/incidence.h"
#include "solver/constraints/kinematics/restraint.h"
#include "solver/model/model.h"

// A piece is a body or a reference point, or several that plainly cannot move against each other.
typedef struct {
    fs_index count, solid_count; // those that have elements come first
    fs_index *of_elements, *of_references;
    fs_restraint *restraints; // by the supports and by the fixed pieces
    fs_index loose_count;     // of pieces that are not plainly fixed; if 0, the lists may be unset
    fs_lists at_nodes, nodes;

    // Bonds are the relations that pins cannot stand for. All this is unset without relations.
    fs_index *homes;          // for each node, a piece that it is a part of
    fs_lists in_bonds, bonds; // the pieces of each relation that is a bond, and the reverse
} fs_rigid_pieces;

// A piece is plainly fixed if its supports and its pins to fixed pieces leave it no motion.
fs_status fs_find_pieces(fs_pool *pool, const fs_model *model, const fs_bodies *bodies,
                         fs_rigid_pieces *pieces, fs_error *error);
