// What the limits on plastic strain ask of the mesh.
#pragma once

#include "solver/analysis/refinement/stress_survey.h"
#include "solver/results/verdict/judged_stress.h"

fs_status fs_demand_for_plastic_strain(const fs_stress_survey *s, fs_check *check,
                                       const fs_judged_stress *judged, fs_error *error);
