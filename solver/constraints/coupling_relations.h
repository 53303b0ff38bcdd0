// The relations of one coupling, from its members.
#pragma once

#include "solver/constraints/equations.h"

// The translation or the rotation of a member. A node may stand in the list several times.
typedef struct {
    fs_index node;
    unsigned components; // three bits
    const fs_vector3 *axes;
    double weight;
    // The weight times the lever from the point at which its share of a load acts. That is the
    // node's own lever, unless the load is spread as a traction.
    fs_vector3 moment;
} fs_coupled_node;

typedef struct {
    const fs_coupling_entry *entry;
    fs_index centre;  // the first node of its reference point
    unsigned mirrors; // beyond which it goes on; its point lies on them
    FS_GROWING(fs_coupled_node) members;
} fs_coupling;

// Every reference point needs its length. `places` has a zero for each of the model's nodes, before
// and after.
fs_status fs_add_coupling_relations(fs_model *model, const fs_coupling *coupling, fs_index places[],
                                    fs_error *error);
