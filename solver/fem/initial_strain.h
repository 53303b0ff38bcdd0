// Strain that causes no stress: stress = C (strain - initial strain).
#pragma once

#include "solver/model/step.h"

static inline bool fs_has_initial_strain(const fs_step *step)
{
    return step->load_case.temperature_rises || step->load_case.bolts;
}

// An element's displacements relative to its node 0, so that a large translation costs no digits,
// with the shortening of the bolt that cuts it. Both arrays may be NULL.
void fs_gather_displacements(const fs_model *model, const fs_vector3 displacements[],
                             const fs_bolt_state bolts[], fs_index element, fs_vector3 relative[]);

// Sets the load case's initial forces, which strain a free body alike: f0 = integral of B' C e0.
fs_status fs_find_initial_forces(fs_pool *pool, fs_step *step, fs_error *error);

// The integral of e0 : C : e0 / 2, which is the strain energy while no node moves.
double fs_initial_energy(const fs_step *step);

// The axial force, positive in tension. Without displacements, the force while no node moves.
double fs_bolt_force(const fs_step *step, int bolt, const fs_vector3 displacements[]);

// The same in a step with a deformation, with the force of its mismatch.
double fs_bolt_force_with_mismatch(const fs_step *step, int bolt);

// What large displacement adds to the bolt's axis.
fs_vector3 fs_bolt_turning(const fs_model *model, int bolt, const fs_vector3 displacements[],
                           const fs_bolt_state bolts[]);
