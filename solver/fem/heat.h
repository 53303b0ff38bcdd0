// Heat conduction as a field to solve for: the conduction terms, the films and the ties.
#pragma once

#include "solver/fem/field_solver.h"
#include "solver/model/thermal_model.h"

// The set-up borrows the model.
fs_status fs_set_up_heat(fs_solver *solver, const fs_thermal_model *model, fs_error *error);

// For numbers outside the range of double.
fs_status fs_reject_thermal_magnitudes(const fs_model *part, fs_error *error);
