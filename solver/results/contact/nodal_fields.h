// Pressure, gap, slip and status at the nodes of both sides.
#pragma once

#include "solver/results/contact/local_means.h"

// Adds the surveyed run to the fields, and to the peaks of its joints.
void fs_add_run_to_fields(const fs_contact_survey *survey, fs_contact_results *fields);
