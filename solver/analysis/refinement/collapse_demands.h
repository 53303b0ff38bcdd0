// What a collapse factor asks of the mesh.
#pragma once

#include "solver/analysis/refinement/energy_demands.h"

// Gives the results the factor's error, as the passes show it.
fs_status fs_demand_for_collapse(fs_energy_question about, fs_results *results,
                                 fs_warnings *warnings, fs_error *error);
