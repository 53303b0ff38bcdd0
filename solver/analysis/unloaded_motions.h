// Takes the free motions that no load drives out of a study's load cases.
#pragma once

#include "solver/analysis/study.h"

// Anchors each in the cases' models, and names it in a warning. FS_NO_ANSWER if a load drives one,
// or if modes under load would depend on it; `failed_case` then says where. A vibration keeps the
// free motions that have mass, as modes of 0 Hz.
fs_status fs_anchor_unloaded_motions(fs_study *study, int *failed_case, fs_warnings *warnings,
                                     fs_error *error);
