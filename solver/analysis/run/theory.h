// Whether linear theory will do for a result.
#pragma once

#include "solver/analysis/modes/analyses.h"
#include "solver/analysis/run/run.h"

// Its description tells that it will not, so that it needs no linear solution.
bool fs_is_plainly_nonlinear(const fs_study_run *run, int result);

// From the linear solution. If that stands, the solution keeps what it leaves out.
fs_status fs_judge_linear_theory(fs_study_run *run, fs_solver *solver,
                                 const fs_mode_request *request, bool *is_nonlinear);

// Whether its nonlinear solution takes large displacement from the first.
bool fs_starts_large(const fs_study_run *run, int result);

// From a solution with contact under small displacement.
fs_status fs_judge_small_sliding(fs_study_run *run, fs_solver *solver,
                                 const fs_mode_request *request, bool *is_large);
