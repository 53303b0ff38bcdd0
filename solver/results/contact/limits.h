// The limits on what joints bear: bolt force, slip, opening and contact pressure.
#pragma once

#include "solver/results/verdict/limits.h"

// Refuses a limit whose place has no bolt, or no contact.
fs_status fs_check_joint_limit(const fs_study_description *study, const fs_model *model,
                               const fs_stress_points *points, const fs_check *check,
                               fs_warnings *warnings, fs_error *error);

typedef struct {
    fs_peak peak;
    double least, most; // the highest lower end of any error bar, and the highest upper end
} fs_joint_reading;

// With the errors that this mesh alone shows. A bolt's force lies at a node of its cut.
fs_status fs_read_joint_quantity(const fs_step *step, const fs_results *results,
                                 const fs_check *check, fs_joint_reading *reading, fs_error *error);

// The name of the bolt whose cut has this node, or NULL.
const char *fs_bolt_at(const fs_model *model, fs_index node);
