// The joints that the model's contacts make.
#pragma once

#include "solver/constraints/joints/joints.h"
#include "solver/model/contacts.h"

// Takes the facets that lie in a contact out of the list, and adds a joint for each pair of bodies
// among them. A contact without facets gets a joint all the same, if it selects only one pair.
fs_status fs_add_contact_joints(fs_model *model, fs_facet facets[], fs_index *count,
                                fs_error *error);

// Only takes them out.
fs_status fs_drop_facets_in_contact(const fs_model *model, fs_facet facets[], fs_index *count,
                                    fs_error *error);

// The side that the patch lies in: 1 in the entry's other side, else 0.
int fs_side_of_patch(const fs_contact *contact, fs_index patch);
