// Inertia relief: a body without supports accelerates rigidly, and its inertia balances the loads.
#pragma once

#include "solver/model/rigid_motion.h"

// Each does nothing unless the description asks for inertia relief. The first needs the point
// masses, and the second the links.
fs_status fs_weigh_free_body(const fs_description *description, fs_model *model, fs_error *error);
fs_status fs_hold_free_body(const fs_description *description, fs_model *model, fs_error *error);

// Finds the load case's acceleration, and adds the forces of inertia.
void fs_balance_by_inertia(fs_model *model);

// Leaves the displacements without momentum, so that they do not depend on where it was held.
void fs_remove_rigid_motion(const fs_model *model, fs_vector3 displacements[]);
