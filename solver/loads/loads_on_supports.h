// Loads that cannot strain the part, because supports take all of them where they act.
#pragma once

#include "solver/model/study_description.h"

// The model has the case's loads. In a case file, a load that lies wholly on fixed nodes is
// an error, and so is a model that can neither move nor be strained. A deck gets a warning if that
// is so for all of its forces together.
fs_status fs_check_loads_on_supports(const fs_load_case_entry *entry, const fs_step *step,
                                     fs_warnings *warnings, fs_error *error);
