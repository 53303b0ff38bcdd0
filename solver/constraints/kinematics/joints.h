// How ties and couplings join rigid pieces. A reference point starts as a piece of its own.
#pragma once

#include "solver/constraints/kinematics/pieces.h"

// Adds the reference points to pieces->at_nodes, and pins each node to the piece that it follows.
// A relation that is not such a plain pin becomes one of the pieces' bonds.
fs_status fs_join_pieces(fs_pool *pool, const fs_model *model, fs_rigid_pieces *pieces,
                         fs_error *error);
