// A case file's list `thermal`.
#pragma once

#include "io/case/entries.h"
#include "solver/model/study_description.h"

// Appends the entries of the group, the whole case or one load case, to the description's.
fs_status fs_read_thermal(const fs_settings *from, fs_setting *group, fs_description *description);

// Refuses thermal entries that no load case uses, and requests that heat cannot meet.
fs_status fs_check_thermal_use(const fs_settings *from, fs_setting *root,
                               const fs_study_description *study);
