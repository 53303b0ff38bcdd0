// Sums over the elements at each node, alike for any number of threads. A thread owns a range of
// corners, and the nodes that fs_node_corner leads into it, and visits all their elements in
// ascending order. Elements on a range's border are visited twice, which is cheaper than storing
// what each gives.
#pragma once

#include "mesh/mesh.h"

typedef struct {
    fs_index first, end;
} fs_corner_range;

static inline bool fs_owns_corner(fs_corner_range owned, fs_index corner)
{
    return corner >= owned.first && corner < owned.end;
}

typedef void fs_element_visitor(const void *context, fs_index element, fs_corner_range owned);

// If `corners` is not NULL, only the elements at those that it marks are visited.
fs_status fs_visit_by_corners(const fs_mesh *mesh, const bool corners[], fs_element_visitor *visit,
                              const void *context, fs_error *error);
