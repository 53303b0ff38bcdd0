// Inertia relief: a body without supports accelerates rigidly, and its inertia balances the loads.
#pragma once

#include "solver/model/rigid_motion.h"

// Each does nothing unless the description asks for inertia relief. The first needs the point
// masses, and the second the multi-point constraints.
fs_status fs_weigh_free_body(const fs_description *description, fs_step *step, fs_error *error);
fs_status fs_anchor_free_body(const fs_description *description, fs_step *step, fs_error *error);

// Adds the forces of inertia to others, and returns the acceleration that those cause.
fs_body_motion fs_balance_by_inertia(const fs_step *step, fs_vector3 forces[]);

// The same for the load case, whose sections and joints then count the inertia too.
void fs_relieve_by_inertia(fs_step *step);

// Leaves the displacements without momentum, so that they do not depend on its anchors.
void fs_remove_rigid_motion(const fs_step *step, fs_vector3 displacements[]);
