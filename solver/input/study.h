// A case file's load cases and combinations.
#pragma once

#include "solver/input/settings.h"
#include "solver/model/study_description.h"

// `common` holds the rest of the case.
fs_status fs_read_study(const fs_settings *from, fs_setting *root, const fs_description *common,
                        fs_study_description *study);
