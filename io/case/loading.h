// How the loads of a static case are put on: the theory, the increments and an imperfection.
#pragma once

#include "io/case/settings.h"
#include "solver/model/study_description.h"

// Leaves what the group does not give: the whole case, a load case or a combination.
fs_status fs_read_loading(const fs_settings *from, fs_setting *group, fs_loading *loading);

// The analysis is that of a load case with `after`, and `earlier` that of the one it names.
fs_status fs_continue_loading(const fs_settings *from, fs_setting *group,
                              const fs_load_case_entry *earlier, fs_analysis *analysis);

// Decides what "auto" means wherever the study itself tells.
void fs_settle_theories(fs_study_description *study);

// A combination starts from the unloaded part, so it refuses a load case that has a history.
fs_status fs_check_combined_case(const fs_settings *from, fs_setting *combination,
                                 const fs_load_case_entry *term);
