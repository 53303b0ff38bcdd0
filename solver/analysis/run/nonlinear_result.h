// A load case or combination by Newton's method, in the place of its linear solution.
#pragma once

#include "solver/analysis/modes/analyses.h"
#include "solver/analysis/run/run.h"

// The result's step and equilibrium become the nonlinear ones; the linear ones are set aside. The
// request is that of the linear solution, which an imperfection needs.
fs_status fs_solve_nonlinearly(fs_study_run *run, const fs_sink *sink, fs_solver *solver,
                               const fs_mode_request *request);

// Frees the fields of such a solution, and brings back the linear step.
void fs_drop_nonlinear_solution(fs_study_run *run, int result);

// As combinations add them. The state has no fields if it was not solved for.
const fs_step *fs_linear_step(const fs_study_run *run, int result);
const fs_state *fs_linear_state(const fs_study_run *run, int result);
