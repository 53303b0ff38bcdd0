// Sizes of elements, given at the corners of a prepared mesh of 10-node tetrahedra.
#pragma once

#include "mesh/mesh.h"

// The mean over the elements at each corner of their longest edge.
fs_status fs_find_present_sizes(const fs_mesh *mesh, double sizes[], fs_error *error);

// Lowers sizes until they grow only slowly with distance. They may start infinite.
fs_status fs_grade_sizes(const fs_mesh *mesh, double sizes[], fs_error *error);
