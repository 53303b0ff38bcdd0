// A spin pulls on a mass the harder, the further that moves from the axis. It adds the stiffness
// -w^2 M across the axis.
#pragma once

#include "solver/analysis/modes/node_stiffness.h"
#include "solver/fem/element_layout.h"
#include "solver/model/applied_load.h"

// Starts zeroed.
typedef struct {
    struct fs_spin_axis *axes;
    fs_vector3 (*of_point_masses)[3]; // for each, the stiffness of a unit mass
    fs_node_stiffness of_listed_masses;
    fs_vector3 *work;
} fs_spin_softening;

// Adds that of the load, times the factor. Any load but a spin adds nothing.
fs_status fs_add_spin_softening(fs_pool *pool, const fs_element_layout *layout,
                                const fs_applied_load *load, double factor,
                                fs_spin_softening *softening, fs_error *error);

// x is a pool's memory.
void fs_add_spin_forces(const fs_spin_softening *softening, const double *x, fs_vector3 forces[]);
