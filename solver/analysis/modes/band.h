// Finding as many modes as it takes to fill a band of frequencies or factors.
#pragma once

#include "solver/analysis/modes/analyses.h"

// Sets `modes` to the lowest `count` of them, or more, or to all that there are.
typedef fs_status fs_mode_finder(void *context, int count, fs_modes *modes, fs_error *error);

// The iterations of all the finder's calls are summed.
fs_status fs_search_band(const fs_mode_request *request, fs_mode_finder *find, void *context,
                         fs_modes *modes, fs_error *error);

// Drops the modes that were not asked for.
void fs_keep_band(const fs_mode_request *request, fs_modes *modes, fs_warnings *warnings);
