// Finds the joints of a model, and what joins each.
#pragma once

#include "mesh/measure.h"
#include "solver/constraints/joints/bodies.h"
#include "solver/constraints/mortar/segments.h"
#include "solver/model/entry.h"

// Finds the bodies and those that share nodes. Ties then add their joints.
fs_status fs_begin_joints(fs_model *model, fs_error *error);

// Adds the bodies in contact and those that nothing joins, and names all joints. The model needs
// its bolts and its contacts.
fs_status fs_complete_joints(fs_model *model, fs_error *error);

// Sorts the facets, keeps them, and makes a joint for each pair of bodies among them.
fs_status fs_add_joints(fs_model *model, fs_joint_kind kind, fs_facet facets[], fs_index count,
                        fs_joint_range *added, fs_error *error);

// The joint with these bodies in this order, or NULL.
fs_joint *fs_find_joint(const fs_joints *joints, fs_joint_range range, fs_index first,
                        fs_index second);

// The dependent face is on that side. Both faces need their faceting if there is a gap.
fs_facet fs_facet_of(const fs_model *model, const fs_overlap *overlap, int dependent_side);

// What faceting leaves in the mean. Curved faces stray to both sides, so most of theirs cancels.
static inline double fs_mean_faceting(const fs_mesh *mesh, const fs_facet *facet)
{
    const bool cancels = fs_has_curved_edges(mesh, facet->faces[0].element) &&
                         fs_has_curved_edges(mesh, facet->faces[1].element);
    return cancels ? facet->faceting / 5 : facet->faceting;
}

// A joint that the connected component with this element seems to lack, or NULL.
const fs_joint *fs_missing_joint_of(const fs_model *model, fs_index element);
