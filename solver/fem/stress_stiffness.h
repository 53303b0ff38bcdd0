// The stiffness that stress adds as the material turns: the integral of grad N_a . stress grad N_b,
// in each of the three directions. Tension stiffens, and compression softens.
//
// That takes the mean stress p to work on the trace of the Green strain. It truly works on the
// change of volume, whose second variation adds p (div u div v - 2 strain(u) : strain(v)). This is
// a change of the moduli by p, which is nothing to a metal. Rubber bears a p far above its shear
// modulus, and would seem to buckle under even pressure without it.
#pragma once

#include "solver/fem/element_layout.h"

typedef struct {
    fs_element_matrix matrix; // without the part for rubber
    const fs_model *model;
    // For each element, `point_count` values of p times the point's volume; NULL without rubber.
    double *rubber_mean_stress;
    int point_count;
} fs_stress_stiffness;

// Of no stress yet.
fs_status fs_stress_stiffness_create(fs_pool *pool, const fs_element_layout *layout,
                                     fs_stress_stiffness *stiffness, fs_error *error);

// Adds that of a solved load case, times the factor.
void fs_stress_stiffness_add(fs_stress_stiffness *stiffness, double factor, const fs_step *step,
                             const fs_vector3 displacements[]);

void fs_stress_stiffness_scale(fs_stress_stiffness *stiffness, fs_index element, double factor);

// y = K x
void fs_stress_stiffness_multiply(const fs_stress_stiffness *stiffness, const double *x, double *y);
