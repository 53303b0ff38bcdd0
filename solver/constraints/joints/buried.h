// Bodies that lie so deep within each other that their faces are not near.
#pragma once

#include "solver/constraints/joints/joints.h"

// For the pairs that have neither a joint nor one of the given facets, appends a facet for each
// outer face whose element's centre lies in the other body. Its gap is minus the least width of
// what the two bodies' bounds have in common.
fs_status fs_add_buried_facets(fs_pool *pool, const fs_model *model, fs_facet **facets,
                               fs_index *count, fs_error *error);

// An element that plainly holds the position, and whose label is not the guest element's; or -1.
fs_index fs_find_host(const fs_mesh *mesh, const fs_index labels[], fs_index guest,
                      fs_vector3 position);
