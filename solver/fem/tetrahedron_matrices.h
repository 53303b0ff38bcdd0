// The mass of tetrahedra, in fewer numbers and steps than a triangle takes.
#pragma once

#include "solver/fem/element_layout.h"

// An affine element has one number, its mass. A curved one has a triangle.
fs_double_kernel *fs_tetrahedron_mass_kernel(const fs_element_type *type, bool is_sampled);
