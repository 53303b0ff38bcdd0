// What the contact pressure asks of the mesh, and the limits on what joints bear.
#pragma once

#include "solver/analysis/refinement/stress_survey.h"

// Before the stress is watched for stalls: a contact that is smaller than its elements looks like a
// point load, and this keeps it from being taken for one.
fs_status fs_demand_for_joints(const fs_stress_survey *s, fs_error *error);
