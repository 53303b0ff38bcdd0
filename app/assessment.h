// How far each result of a job can be trusted, and what it means for the limits.
#pragma once

#include "app/job.h"
#include "solver/analysis/modes/analyses.h"

// Gives the modes their error bars, and reads them for the limits. Their shapes must live.
fs_status fs_assess_modes(fs_job *job, int result, const fs_mode_request *request);

// What takes a solver: the stability of a static result that a limit judges, and what linear theory
// has left out. It follows fs_assess_modes.
fs_status fs_assess_equilibrium(fs_job *job, fs_solver *solver, int result,
                                const fs_mode_request *request);

// The rest, once the fields are recovered.
fs_status fs_assess_fields(fs_job *job, int result);
