// Heat and contact that depend on each other: warmth opens or closes a joint that carries it.
#pragma once

#include "solver/analysis/run/nonlinear_result.h"

// As fs_solve_nonlinearly. A load case with contact and a heat problem takes turns with that, until
// the temperatures are those of its own closed joints. Where they are not, it raises a doubt.
fs_status fs_solve_with_heated_contact(fs_study_run *run, const fs_sink *sink, fs_solver *solver,
                                       const fs_mode_request *request);
