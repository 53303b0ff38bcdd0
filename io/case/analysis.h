// What a case file asks of its load cases and combinations.
#pragma once

#include "io/case/settings.h"
#include "solver/model/study_description.h"

// Leaves the analysis as it is if the group has no `analysis`.
fs_status fs_read_analysis_kind(const fs_settings *from, fs_setting *group, fs_analysis *analysis);

// The load cases and combinations must have been read.
fs_status fs_read_analyses(const fs_settings *from, fs_setting *root, fs_study_description *study);
