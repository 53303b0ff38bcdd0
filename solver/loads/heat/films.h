// The heat that films exchange with their surroundings.
#pragma once

#include "solver/model/thermal_model.h"

// Adds it to the films' flows. The rises are the solved temperatures less the datums.
void fs_add_film_flows(const fs_thermal_model *model, const double *rises, fs_heat_flow flows[]);
