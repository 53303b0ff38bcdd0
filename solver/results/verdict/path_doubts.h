// What the load paths of a study's results leave in doubt, or without an answer.
#pragma once

#include "solver/results/verdict/limits.h"

// Raises "snap_through", "bifurcation", "coarse_mesh" and "large_displacement" for a collapse, and
// "incomplete" for an ingredient.
fs_status fs_question_path(const fs_checks *checks, int result, double collapse_error,
                           fs_warnings *warnings, fs_error *error);

// Of a path that is not complete: what it reached, where and why it ended. NULL if memory runs out.
const char *fs_describe_incomplete_path(fs_pool *pool, const fs_checks *checks, int result);

// FS_NO_ANSWER if a result that is no ingredient is not complete, with a message that lists them.
fs_status fs_require_complete_paths(const fs_checks *checks, fs_error *error);
