// Which corners of a mesh its coarse level keeps.
//
// Quadratic elements and tetrahedra keep them all. Among the others, no two kept corners are near
// each other, and each of the rest lies between some: every other node, where the mesh is a grid.
// Corners are near if an element joins them by its short edges. So stretched elements are coarsened
// only across, which is where a smoother leaves the error smooth.
#pragma once

#include "solver/fem/term.h"

static inline bool fs_is_coarsened(const fs_element_type *type)
{
    return !fs_is_quadratic(type) && !fs_is_tetrahedron(type);
}

typedef struct {
    bool *is_kept;      // for each corner
    fs_lists near_kept; // for each corner, the kept ones that it can follow; it may have too few
    bool *is_stretched; // for each coarsened element: not all its corners are near each other
    // Of each element, and of the stiffest at each corner; NULL if all are alike.
    float *stiffness, *stiffest;
} fs_coarse_nodes;

// It depends on the whole model, not on the terms' run of elements. For a second level, below that
// of the corners, quadratic elements count as linear ones.
fs_status fs_choose_coarse_nodes(fs_pool *pool, const fs_terms *terms, bool is_second_level,
                                 fs_coarse_nodes *nodes, fs_error *error);

// A corner of a stiff material must not follow the strain of a soft one.
static inline bool fs_follows_element(const fs_coarse_nodes *nodes, fs_index corner,
                                      fs_index element)
{
    return !nodes->stiffness || 4 * nodes->stiffness[element] >= nodes->stiffest[corner];
}

// About how many corners are kept.
fs_index fs_expect_coarse_nodes(const fs_mesh *mesh);
