// What a thermal entry acts on, and its values there.
#pragma once

#include "solver/model/thermal_model.h"

// The entry's nodes, faces or elements. If it lists values, they come in the order of that list.
typedef struct {
    fs_selection selection;
    double *values, *ambients; // for each of them; NULL if the entry has formulas
} fs_thermal_targets;

fs_status fs_select_thermal_targets(fs_pool *pool, fs_thermal_model *model,
                                    const fs_thermal_entry *thermal, fs_thermal_targets *targets,
                                    fs_warnings *warnings, fs_error *error);

// The values at `points_each` positions of each target: the listed ones, or else the formula's.
fs_status fs_thermal_values(fs_pool *pool, const fs_formula *formula, const double listed[],
                            size_t points_each, size_t count, const fs_vector3 positions[],
                            double **values, fs_error *error);

// An entry's nodes, and its value at each.
fs_status fs_select_thermal_nodes(fs_pool *pool, fs_thermal_model *model,
                                  const fs_thermal_entry *thermal, fs_selection *selection,
                                  double **values, fs_warnings *warnings, fs_error *error);
