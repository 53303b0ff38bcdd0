// The model as rigid parts, pinned to each other at the nodes that they share.
#pragma once

#include "mesh/incidence.h"
#include "solver/constraints/kinematics/restraint.h"
#include "solver/model/step.h"

// A part is a body or a reference point, or several that plainly cannot move against each other.
typedef struct {
    fs_index count, solid_count; // those that have elements come first
    fs_index *of_elements, *of_references;
    fs_restraint *restraints; // by the supports and by the fixed parts
    fs_index loose_count;     // of parts that are not plainly fixed; if 0, the lists may be unset
    fs_lists at_nodes, nodes;

    // Bonds are the relations that pins cannot stand for. All this is unset without relations.
    fs_index *homes;          // for each node, a part that it is a part of
    fs_lists in_bonds, bonds; // the parts of each relation that is a bond, and the reverse
} fs_rigid_parts;

// A part is plainly fixed if its supports and its pins to fixed parts leave it no motion.
fs_status fs_find_parts(fs_pool *pool, const fs_step *step, const fs_bodies *bodies,
                        fs_rigid_parts *parts, fs_error *error);
