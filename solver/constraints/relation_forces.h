// The forces that ties, couplings and equations carry: their Lagrange multipliers.
#pragma once

#include "solver/model/state.h"

typedef struct {
    // What each relation takes from its node. Each master gets the transpose of its weight times
    // that. A relation that the others imply carries nothing.
    fs_vector3 *of_relations;
    fs_vector3 *on_supports; // at each node; it means nothing along a direction without a support
} fs_relation_forces;

fs_status fs_find_relation_forces(fs_pool *pool, const fs_step *step, const fs_state *solved,
                                  fs_relation_forces *forces, fs_error *error);

// Sets a motion, which starts zeroed, that gives the supports their values and moves each
// relation's node by its gap beyond what its masters ask. The step has only supports.
fs_status fs_close_gaps(const fs_step *supported, const fs_vector3 gaps[], fs_vector3 motion[],
                        fs_error *error);
