// Heat that crosses closed contact, and ties that have a conductance.
#pragma once

#include "solver/model/thermal_model.h"

// Corrects the inflows for what the penalties leave of the jumps in these solved rises. The offsets
// are one for each crossing, and start at 0.
void fs_correct_crossings(const fs_thermal_model *model, const double rises[], double offsets[],
                          double inflows[]);
