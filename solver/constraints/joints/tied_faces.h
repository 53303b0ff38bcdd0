// The faces that ties cover. Like those between shared nodes, they lie inside the part.
#pragma once

#include "solver/constraints/joints/joints.h"
#include "solver/constraints/mortar/search.h"
#include "solver/model/covered_faces.h"

// Adds the joints of an interface, and what it covers.
fs_status fs_add_tied_joints(fs_model *model, const struct fs_tie_entry *tie, fs_overlaps overlaps,
                             fs_tied_interface interface, fs_error *error);

// Makes room for the joints' `covered`, unless there is some.
fs_status fs_allocate_covers(fs_model *model, fs_error *error);

// After the last tie. Also marks the nodes on the ties' rims as singular.
void fs_settle_tied_faces(fs_model *model);
