// From readings, stability and doubts to the verdict.
#pragma once

#include "solver/results/verdict/limits.h"

// "pass", "undecided" or "fail"; empty without limits.
const char *fs_verdict_name(fs_verdict verdict);

// The share of the bound that is left: negative if the limit is exceeded.
double fs_check_margin(const fs_check *check);

// The error bar on the side of the bound, relative to the worst value.
double fs_check_error(const fs_check *check);

// Sets each verdict and its reason, which the pool owns, and raises a doubt where the mesh or a
// sharp corner leaves one undecided. FS_LIMIT_EXCEEDED, with a message that lists them, unless all
// pass.
fs_status fs_decide_checks(fs_pool *pool, fs_checks *checks, const fs_mesh *mesh,
                           fs_warnings *warnings, fs_error *error);
