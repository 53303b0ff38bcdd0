// Carries the masters' motion over a gap, to the node that follows them.
#pragma once

#include "solver/constraints/mortar/search.h"
#include "solver/constraints/mortar/weighted_sum.h"

// The widest gap that the facets of a round joint account for; 0 in a flat or a smooth one.
double fs_gap_of_facets(fs_overlaps overlaps);

// Extends the sum, and gives the relation its gap weights and turning, so that it holds for rigid
// motions. The overlaps are those at its node. Up to `most_growing` of the gap grows with the
// master faces, so that a free expansion presses no facets into each other.
void fs_bridge_gap(fs_pool *pool, const fs_mesh *mesh, const fs_overlap *const overlaps[],
                   fs_index count, double most_growing, fs_weighted_sum *sum,
                   fs_relation *relation);
