// Faces of different bodies that look at each other with nothing to join them.
#pragma once

#include "solver/constraints/joints/joints.h"

// What "near" is measured against: the cube root of the smaller body's volume.
double fs_size_of_pair(const fs_joints *joints, const fs_index bodies[2]);

// Adds a joint for each pair of bodies that touch, nearly do, or lie within each other: in
// contact where one of the model's selects their faces, and unjoined elsewhere.
fs_status fs_find_loose_joints(fs_model *model, fs_error *error);

// The facets that are too far apart for that, but not for these displacements to close, and lie in
// no contact.
fs_status fs_find_closable_facets(fs_pool *pool, const fs_model *model,
                                  const fs_vector3 displacements[], fs_facet **facets,
                                  fs_index *count, fs_error *error);

// The unjoined faces of two bodies, in either order; or NULL.
static inline fs_joint *fs_unjoined_between(const fs_joints *joints, const fs_index bodies[2])
{
    return fs_find_joint(joints, joints->unjoined, FS_MIN(bodies[0], bodies[1]),
                         FS_MAX(bodies[0], bodies[1]));
}
