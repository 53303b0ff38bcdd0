// How ties and couplings join rigid parts. A reference point starts as a part of its own.
#pragma once

#include "solver/constraints/kinematics/rigid_parts.h"

// Adds the reference points to parts->at_nodes, and pins each node to the part that it follows.
// A relation that is not such a plain pin becomes one of the parts' bonds.
fs_status fs_join_parts(fs_pool *pool, const fs_step *step, fs_rigid_parts *parts, fs_error *error);
