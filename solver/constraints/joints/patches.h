// The connected parts of a joint.
#pragma once

#include "solver/constraints/joints/joints.h"

// Lists the joint's facets, patch by patch. Facets are connected where their faces on the first
// side share a corner, and the cosine between their normals is at least as given.
fs_status fs_find_patches(fs_pool *pool, const fs_mesh *mesh, const fs_joint *joint,
                          double least_cosine, fs_lists *patches, fs_error *error);
