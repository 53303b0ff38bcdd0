// Couplings as any input describes them. A coupling joins nodes to a reference point.
#pragma once

#include "base/vector3.h"
#include "solver/model/entry.h"

// Bits 0-2 are the translations and 3-5 the rotations.
enum { FS_TRANSLATIONS = 7, FS_ALL_COMPONENTS = 63 };

typedef struct {
    int64_t node; // its id in the input
    unsigned components;
    const fs_vector3 *axes; // three orthonormal ones for the components; NULL for the global ones
    double weight;          // in a distributing coupling
} fs_coupling_member;

// Rigid: the members' components follow the centre, as in a rigid body or an RBE2. Distributing:
// the centre's components follow the rigid motion that fits the members' best, as in an RBE3.
typedef struct {
    fs_entry entry; // the nodes of its region, if it has one, are members too, weighted by area
    bool is_rigid;
    fs_coupling_member centre; // if rigid, its components and axes are those of the region's nodes
    size_t member_count;
    const fs_coupling_member *members;

    // The centre is not a node of the input, but a new point with the entry's name. Such couplings
    // come first in the list.
    bool makes_point;
    bool has_position; // or else that point lies at the region's centroid
    fs_vector3 position;
} fs_coupling_entry;
