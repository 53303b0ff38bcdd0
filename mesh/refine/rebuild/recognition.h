// Finds the planes, cylinders, cones, spheres and tori on which a mesh's nodes lie.
#pragma once

#include "mesh/refine/rebuild/hull.h"

// Sets the `surface` of each facet that lies on one.
fs_status fs_recognise_surfaces(fs_pool *pool, fs_hull *hull, fs_error *error);
