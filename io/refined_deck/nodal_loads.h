// Nodal forces on a refined mesh. Those that cover edges, faces or elements are spread over them,
// and any other stays at its node.
#pragma once

#include "io/refined_deck/lineage.h"
#include "solver/model/listed_entries.h"

// Heat flows and a coupling's weights are spread like forces along x, but have no moment.
typedef enum { FS_SCALARS, FS_FORCES } fs_nodal_load_kind;

// The lists act together, so they may share a face between them; but a list of one node is a point
// load. Each keeps its resultant. With `staying`, a list that is spread hands on to that what stays
// at its nodes.
fs_status fs_carry_nodal_loads(const fs_lineage *lineage, fs_nodal_load_kind kind, int list_count,
                               fs_nodal_values lists[], fs_nodal_values staying[]);
