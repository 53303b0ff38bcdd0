// The stiffness of reactions that stay normal to a curved support as the part slides in it.
#pragma once

#include "solver/analysis/equilibrium.h"
#include "solver/analysis/modes/node_stiffness.h"

// Adds that of a solved load case, times the factor. `on_supports` are the forces that the nodes
// exert on their supports.
fs_status fs_add_curved_support_stiffness(fs_node_stiffness *stiffness, const fs_step *step,
                                          const fs_state *solved, const fs_vector3 on_supports[],
                                          double factor, fs_error *error);
