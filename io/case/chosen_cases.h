// Narrows a study to some of its results.
#pragma once

#include "solver/model/study_description.h"

enum { FS_MAX_CHOSEN_CASES = 100 };

typedef struct {
    int count;
    const char *names[FS_MAX_CHOSEN_CASES];
} fs_chosen_cases;

// Keeps the named load cases and combinations, and the cases that those build on; without names,
// all. An envelope stays if all its results do, and a limit if one does.
fs_status fs_keep_chosen_cases(const fs_chosen_cases *chosen, const char *path,
                               fs_study_description *study, fs_error *error);
