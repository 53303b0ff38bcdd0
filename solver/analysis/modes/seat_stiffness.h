// The stiffness of reactions that stay normal to a curved seat as the part slides in it.
#pragma once

#include "solver/analysis/equilibrium.h"
#include "solver/analysis/modes/node_stiffness.h"

// Adds that of a solved load case, times the factor. `on_supports` are the forces that the nodes
// exert on their supports.
fs_status fs_add_seat_stiffness(fs_node_stiffness *stiffness, const fs_model *model,
                                const fs_equilibrium *solved, const fs_vector3 on_supports[],
                                double factor, fs_error *error);
