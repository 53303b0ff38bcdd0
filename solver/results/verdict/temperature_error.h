// The error that the mesh leaves in temperatures.
#pragma once

#include "solver/results/results.h"

// In degrees. The results must have heat.
double fs_temperature_error(const fs_model *model, const fs_results *results);
