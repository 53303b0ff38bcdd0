// What the values that depend on the whole mesh ask of it: displacements, frequencies, buckling
// factors and temperatures. The error of each is the energy of an error in a field.
#pragma once

#include "solver/analysis/refinement/demands.h"
#include "solver/results/modes.h"
#include "solver/results/verdict/limits.h"

typedef struct {
    fs_demands *demands;
    int result;
    const fs_step *step;
    const fs_checks *checks;
} fs_energy_question;

// The least that the accuracy and the limits on a quantity ask for.
double fs_tolerance_for(fs_energy_question about, fs_quantity quantity, double value, double scale);

// In each of these, `terms` has the error's parts for each corner, in any unit, and is overwritten.

// So that the loads take their true paths to the hot spots.
fs_status fs_demand_for_mesh_error(fs_energy_question about, const fs_results *results,
                                   fs_error *error);

// Asks for the square of the mesh error to fall to a share of itself.
fs_status fs_demand_less_mesh_error(fs_energy_question about, const fs_results *results,
                                    double share_left, fs_error *error);

// The largest under a check, or without one the largest of all.
fs_status fs_demand_for_displacement(fs_energy_question about, const fs_check *check, double value,
                                     double relative_error, double terms[], fs_error *error);

fs_status fs_demand_for_mode(fs_energy_question about, const fs_modes *modes, const fs_mode *mode,
                             double terms[], fs_error *error);

// Only while it is open whether the part buckles under its loads.
fs_status fs_demand_for_stability(fs_energy_question about, const fs_found_stability *found,
                                  double terms[], fs_error *error);

fs_status fs_demand_for_heat(fs_energy_question about, const fs_results *results, fs_error *error);
