// Heat that crosses closed contact, and ties that have a conductance.
#pragma once

#include "solver/model/thermal_model.h"

// Corrects the inflows for what the crossings' penalties leave of the jumps in these solved rises.
// `is_settled` says that this was negligible, and the inflows are as they were. A last pass makes
// no correction, and refuses jumps that fixed temperatures keep open.
fs_status fs_correct_crossings(const fs_thermal_model *model, const double rises[], bool is_last,
                               double offsets[], double inflows[], bool *is_settled,
                               fs_error *error);
