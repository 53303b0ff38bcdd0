// A report as JSON.
#pragma once

#include "solver/results/frame/table.h"

// The pool owns the text, which ends in a line break.
fs_status fs_format_json(fs_pool *pool, const fs_row *report, const char **text, fs_error *error);
