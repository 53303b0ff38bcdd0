// Which load cases act on a result's modes without being scaled.
#pragma once

#include "solver/model/study_description.h"

// Lists each once, in the order of the cases, and returns their number. A case takes its preload,
// that one's preload and so on. A combination takes those of its terms, but for any that is itself
// a term: that one acts with the factor that the combination gives it.
int fs_list_preloads(const fs_study_description *study, int result,
                     int preloads[FS_MAX_LOAD_CASES]);
