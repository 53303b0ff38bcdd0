// A load that a formula confines to less than an element gets its full total, but leaves no trace
// of its peak in the results. So it asks for smaller elements itself.
#pragma once

#include "solver/analysis/refinement/demands.h"
#include "solver/model/description.h"

// For the loads and thermal entries of one load case.
fs_status fs_demand_for_formulas(fs_demands *demands, const fs_description *description,
                                 fs_error *error);
