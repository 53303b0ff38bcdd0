// Values along the axes of a cylindrical or spherical system, which turn from node to node.
#pragma once

#include "mesh/read/nastran/frames.h"
#include "solver/model/listed_entries.h"

// With the direction and the curvature that its `frame` has there. Without one it stays as it is.
fs_nodal_value fs_value_moved_to(fs_nodal_value value, fs_vector3 position);
