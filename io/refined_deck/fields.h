// What a deck prescribes at its nodes holds between them too, by the first mesh's shape functions.
#pragma once

#include "io/refined_deck/lineage.h"
#include "solver/model/listed_entries.h"

// A new node is held in each direction in which the lists, together, hold all its parents. It joins
// a list that names them all, if there is one.
fs_status fs_carry_prescribed(const fs_lineage *lineage, int list_count, fs_nodal_values lists[]);

// `linear` gives the elements, by their ids in the deck, in which it is linear between the corners.
fs_status fs_carry_temperatures(const fs_lineage *lineage, fs_id_lists linear,
                                fs_temperature_field *field);

// A new node joins with the translations that all its parents have.
fs_status fs_carry_rigid_members(const fs_lineage *lineage, fs_coupling_entry *coupling);

// Orthonormal axes between those of the parents, given for each node of the first mesh. NULL stands
// for the global ones.
void fs_interpolate_axes(const fs_parents *parents, const fs_vector3 *const given[],
                         fs_vector3 axes[3]);
