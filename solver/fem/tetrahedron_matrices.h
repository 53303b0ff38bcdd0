// Mass and stress stiffness of tetrahedra, in fewer numbers and steps than a triangle takes.
#pragma once

#include "solver/fem/element_layout.h"
#include "solver/fem/gauss_gradients.h"

// An affine element has one number, its mass. A curved one has a triangle.
fs_double_kernel *fs_tetrahedron_mass_kernel(const fs_element_type *type, bool is_sampled);

fs_matrix_storage fs_tetrahedron_stress_storage(const fs_element_type *type);

// Adds the stiffness of the stresses at the Gauss points, times the factor.
void fs_add_tetrahedron_stress(const fs_gauss_gradients *at, const fs_stress stresses[],
                               double factor, double *numbers);
