// A deck's nodes and discrete parts in the model.
#pragma once

#include "solver/constraints/prescriptions.h"
#include "solver/constraints/springs.h"

// The model's node for the translation or the rotation of a deck's node; -1 if there is none.
fs_index fs_find_deck_node(const fs_model *model, int64_t id, bool is_rotation);

// The node of the value's component, which must exist.
fs_status fs_require_deck_node(const fs_model *model, const fs_entry *entry, int64_t id,
                               bool is_rotation, fs_index *node, fs_error *error);

// The values' nodes and the faces that they cover. If the mesh has any of them, they are listed
// among the model's selections.
fs_status fs_select_valued_nodes(fs_pool *pool, const fs_model *model, fs_selection_log *log,
                                 const char *role, const fs_entry *entry, fs_nodal_values values,
                                 fs_selection *selection, fs_warnings *warnings, fs_error *error);

// Appends the deck's reference points, for which the model must have room, with this length.
fs_status fs_add_deck_points(const fs_description *description, double length, fs_model *model,
                             fs_error *error);

// Adds the relations of equations, and of springs between nodes.
fs_status fs_apply_discrete_parts(const fs_description *description, fs_model *model,
                                  fs_error *error);

// The component of the spring's first end, less that of its second.
fs_status fs_find_listed_stretch(const fs_model *model, const fs_spring_entry *given,
                                 const fs_vector3 displacements[], double *stretch,
                                 fs_error *error);

// Their reactions count for the given support.
fs_status fs_add_listed_springs(fs_pool *pool, const fs_discrete_parts *parts,
                                const fs_model *model, int support, fs_spring_list *springs,
                                fs_error *error);

// Holds the directions of a deck's points on which no support, relation, spring or gap acts.
fs_status fs_fix_unused_directions(fs_prescriptions *prescribed, const fs_spring_list *springs,
                                   fs_error *error);

// Nothing could bear a load along one of those.
fs_status fs_check_unused_directions(const fs_step *step, fs_error *error);
