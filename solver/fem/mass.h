// The consistent mass matrix M: the integral of density N_a N_b, and the point masses.
#pragma once

#include "solver/fem/element_layout.h"

typedef struct {
    const fs_step *step;
    fs_element_matrix elements;
} fs_mass;

// `part` lists the elements to take; NULL takes all.
fs_status fs_mass_create(fs_pool *pool, const fs_element_layout *layout, const fs_selection *part,
                         fs_mass *mass, fs_error *error);

// Adds the masses of more elements, times the factor; or their volumes.
void fs_mass_add(fs_mass *mass, const fs_element_layout *layout, const fs_selection *part,
                 double factor, bool is_per_volume);

// y = M x, where x is a pool's memory.
void fs_mass_multiply(const fs_mass *mass, const double *x, double *y);

// forces += the forces of the point masses, if each moves as the nodes that bear it do and a unit
// mass takes a gradient times its displacement. `gradients` has three rows for each, or is NULL for
// identities.
void fs_add_point_mass_forces(const fs_model *model, const fs_vector3 gradients[],
                              const fs_vector3 displacements[], fs_vector3 forces[]);

// A diagonal matrix near M, with a positive entry for every direction of every node.
fs_status fs_lumped_mass(fs_pool *pool, const fs_model *model, fs_block_matrix *lumped,
                         fs_error *error);
