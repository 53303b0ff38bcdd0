// Strain that causes no stress: stress = C (strain - initial strain).
#pragma once

#include "solver/model/step.h"

static inline bool fs_has_initial_strain(const fs_step *step)
{
    return step->load_case.temperature_rises || step->load_case.bolts;
}

// Adds the shortening of the bolt that cuts the element, if one does, to displacements that are
// relative to its node 0.
void fs_close_bolt_cut(const fs_step *step, fs_index element, fs_vector3 displacements[]);

// Sets the load case's initial forces, which strain a free body alike: f0 = integral of B' C e0.
fs_status fs_find_initial_forces(fs_pool *pool, fs_step *step, fs_error *error);

// The integral of e0 : C : e0 / 2, which is the strain energy while no node moves.
double fs_initial_energy(const fs_step *step);

// The axial force, positive in tension. Without displacements, the force while no node moves.
double fs_bolt_force(const fs_step *step, int bolt, const fs_vector3 displacements[]);
