// How far each result of a study can be trusted, and what it means for the limits.
#pragma once

#include "solver/analysis/modes/analyses.h"
#include "solver/analysis/run/run.h"

// Gives the modes their error bars, and reads them for the limits. Their shapes must live.
fs_status fs_assess_modes(fs_study_run *run, int result, const fs_mode_request *request);

// The stress that is left in a released part may be only the solver's error in the earlier one. It
// then has neither a mesh error nor hot spots.
void fs_discount_released_stress(fs_study_run *run, int result);

// What the recovered fields ask of a mesh that is being refined.
fs_status fs_demand_for_fields(fs_study_run *run, int result);

// What takes a solver: the stability of a static result that a limit judges, and what linear theory
// has left out. It follows fs_assess_modes.
fs_status fs_assess_equilibrium(fs_study_run *run, fs_solver *solver, int result,
                                const fs_mode_request *request);

// The rest, once the fields are recovered.
fs_status fs_assess_fields(fs_study_run *run, int result);
