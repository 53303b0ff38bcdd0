// What the contact pressure asks of the mesh, and the limits on what joints bear.
#pragma once

#include "solver/analysis/refinement/stress_survey.h"

// Before the stress is watched for stalls: a contact that is smaller than its elements looks like a
// point load, and this keeps it from being taken for one.
fs_status fs_demand_for_joints(const fs_stress_survey *s, fs_error *error);

// A ball that has sunk in may show no stress at all. An edge is singular, and is soon left alone.
fs_status fs_demand_for_overlaps(fs_demands *demands, const fs_step *step, fs_error *error);
