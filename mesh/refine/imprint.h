// Cuts a first mesh so that a place selects whole faces, elements and nodes of it. The meshes that
// descend from it then inherit the selection.
#pragma once

#include "mesh/read/growing.h"
#include "mesh/refine/ancestry.h"
#include "mesh/select/boundary.h"

// Starts zeroed but for its first three fields, and must stay in place.
typedef struct {
    fs_first_mesh *first; // is replaced at each cut, and then lives here
    double accuracy;
    double most_nodes;
    bool has_changed;
    bool must_cut;     // even where that leaves a sliver
    fs_mesh meshes[2]; // the latest, and room for the next
    fs_pool pool;
    FS_GROWING(fs_bound) bounds; // that have been imprinted; corners stay on them
} fs_imprints;

// Repeat it while the mesh changes: a cut may be put off, or bend an earlier one beside a curved
// edge. A place that is at fault is passed over, for fs_select to refuse.
fs_status fs_imprint(fs_imprints *imprints, const fs_place *place, fs_selection_kind kind,
                     fs_error *error);

// Gives the region's elements a thin layer of their own around a plane. The normal has unit length.
fs_status fs_imprint_layer(fs_imprints *imprints, const fs_region *region, fs_vector3 point,
                           fs_vector3 normal, fs_error *error);

void fs_release_imprints(fs_imprints *imprints);
