// A case file's load cases, combinations, envelopes and limits.
#pragma once

#include "io/case/entries.h"
#include "solver/model/study_description.h"

// `common` holds the rest of the case.
fs_status fs_read_study(const fs_settings *from, fs_setting *root, const fs_description *common,
                        fs_study_description *study);

// Its first step.
fs_status fs_read_load_cases(const fs_settings *from, fs_setting *root,
                             const fs_description *common, fs_study_description *study);

// fs_open_list, for at most so many entries.
fs_status fs_open_short_list(const fs_settings *from, fs_setting *setting, const char *role,
                             const char *const keys[], int most, fs_entry_list *list);
