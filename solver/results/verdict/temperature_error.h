// The error that the mesh leaves in temperatures.
#pragma once

#include "solver/results/results.h"

// In degrees. The results must have heat. `terms` is NULL, or is zeroed and gets each corner's part
// of the error's energy.
double fs_temperature_error(const fs_model *model, const fs_results *results, double terms[]);
