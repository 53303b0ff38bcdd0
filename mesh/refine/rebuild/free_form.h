// Where the facets lie on no simple surface, each corner gets a quadric through the nodes around
// it.
#pragma once

#include "mesh/refine/rebuild/hull.h"

// Sets the `quadrics` of the facets without a `surface`. Those that meet smoothly share them.
fs_status fs_fit_free_form(fs_pool *pool, fs_hull *hull, fs_error *error);

// From a facet's surface, or from its quadrics as they blend at barycentric coordinates.
fs_surface_offset fs_offset_from_facet(const fs_hull_facet *facet, const double weights[3],
                                       fs_vector3 position);

// How far the blend may be off in the facet's middle, as a share of its size.
double fs_facet_waviness(const fs_hull *hull, const fs_hull_facet *facet, fs_vector3 middle);
