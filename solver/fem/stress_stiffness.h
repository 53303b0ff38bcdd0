// The stiffness that the stress of a linear solution adds as the material turns. It is the tangent
// of solver/fem/tangent_term.h on the undeformed shape, with that stress and without the moduli.
//
// The mean stress p works on the change of volume, not on the trace of the Green strain. So it also
// changes the moduli, by p (I x I - 2 identity), which is nothing to a metal. Rubber bears a p far
// above its shear modulus, and would seem to buckle under even pressure without that.
#pragma once

#include "solver/fem/element_layout.h"

typedef struct {
    fs_element_matrix matrix;
    bool has_rubber;
} fs_stress_stiffness;

// Of no stress yet.
fs_status fs_stress_stiffness_create(fs_pool *pool, const fs_element_layout *layout,
                                     fs_stress_stiffness *stiffness, fs_error *error);

// Adds that of a solved load case, times the factor.
void fs_stress_stiffness_add(fs_stress_stiffness *stiffness, double factor, const fs_step *step,
                             const fs_vector3 displacements[]);

void fs_stress_stiffness_scale(fs_stress_stiffness *stiffness, fs_index element, double factor);
