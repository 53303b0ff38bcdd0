// What an engineer reads from a solved thermal model.
#pragma once

#include "solver/model/thermal_model.h"
#include "solver/results/results.h"

typedef struct fs_heat_results {
    fs_state solve;     // the state, which has only temperatures
    fs_vector3 *fluxes; // -k grad T, for each stress point
    fs_peak min_temperature, max_temperature, max_flux;
    int flow_count;
    fs_heat_flow *flows; // into the part; they sum to zero
} fs_heat_results;

// The rises are the solved temperatures less the datums.
fs_status fs_recover_heat(fs_pool *pool, const fs_thermal_model *model,
                          const fs_stress_points *points, const double *rises,
                          fs_heat_results *results, fs_error *error);

// Makes the heat a part of a load case's results, at its probes and paths too.
fs_status fs_add_heat_results(fs_pool *pool, const fs_model *model, const fs_heat_results *heat,
                              fs_results *results, fs_error *error);

// Enough to show the temperatures' differences to about five digits.
static inline int fs_temperature_digits(const fs_heat_results *heat)
{
    const double highest = heat->max_temperature.value, lowest = heat->min_temperature.value;
    return highest > lowest
               ? 6 + (int)fmin(fmax(log10(fmax(highest, -lowest) / (highest - lowest)), 0), 6)
               : 6;
}
