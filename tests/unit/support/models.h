// Models filled in directly, for fields and loads that no case file can describe.
#pragma once

#include "solver/analysis/equilibrium.h"

typedef fs_vector3 (*vector_field)(fs_vector3 position);

// One material, one support that holds nothing yet, and no load. The step's pool owns the model.
fs_model *make_model(fs_step *step, const fs_mesh *mesh, fs_material material);

// Holds a node in all directions. Call it for ascending nodes.
void fix_node(fs_step *step, fs_index node, fs_vector3 displacement);

// Solves one load case, and releases the solver. A failure is left in test_error.
fs_status solve_once(fs_solver solver, fs_pool *pool, const fs_step *step, fs_state *equilibrium);
