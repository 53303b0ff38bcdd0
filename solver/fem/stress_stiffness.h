// The stiffness that stress adds as the material turns: the integral of grad N_a . stress grad N_b,
// in each of the three directions. Tension stiffens, and compression softens.
#pragma once

#include "solver/fem/element_layout.h"

// Of no stress yet.
fs_status fs_stress_stiffness_create(fs_pool *pool, const fs_element_layout *layout,
                                     fs_element_matrix *matrix, fs_error *error);

// Adds that of a solved load case, times the factor.
void fs_stress_stiffness_add(fs_element_matrix *matrix, double factor, const fs_step *step,
                             const fs_vector3 displacements[]);
