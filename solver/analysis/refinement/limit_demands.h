// What the limits on stress ask of the mesh.
#pragma once

#include "solver/analysis/refinement/stress_survey.h"

// The survey must have its level.
fs_status fs_demand_for_limits(const fs_stress_survey *s, fs_error *error);
