// The tangent of a deformed element, with its incompatible modes condensed.
#pragma once

#include "solver/fem/nonlinear_element.h"

// The modes as strains of the undeformed element. Returns their number.
int fs_find_strain_modes(const fs_solid_element *solid, fs_strain modes[][FS_MAX_CORNERS]);

// After the moduli have changed. False if the modes' stiffness is not positive definite.
bool fs_factor_modes(fs_nonlinear_element *deformed);

// The amplitudes that would free the modes of these stresses' work, and of their springs' under
// `present` ones, which may be NULL. Returns twice the energy that this releases.
double fs_balance_modes(const fs_nonlinear_element *deformed, const fs_stress stresses[],
                        const double present[], double amplitudes[]);

// The change of Kirchhoff's stress under small strains of the deformed element, once the modes have
// taken their share. The strains gain that.
void fs_apply_tangent(const fs_nonlinear_element *deformed, fs_strain strains[],
                      fs_stress stresses[]);

// The same under small displacements, relative to node 0. The strains may hold others to add.
void fs_disturb_element(const fs_nonlinear_element *deformed, const fs_vector3 displacements[],
                        fs_strain strains[], fs_stress stresses[]);

// The amplitude of a controlled hourglass mode, and its derivative by each node's displacement.
double fs_hourglass_slopes(const fs_nonlinear_element *deformed, int mode, fs_vector3 slopes[]);

// Whether the points' moduli and stresses leave out part of the tangent.
bool fs_needs_dense_tangent(const fs_model *model, const fs_element_type *type, fs_index element);

// The lower triangle, row by row, for all nodes but the first.
void fs_dense_tangent(const fs_nonlinear_element *deformed, double triangle[]);
