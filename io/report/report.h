// A job's state as JSON: NAME.json, and what `check` and `info` print with --json.
#pragma once

#include "app/job.h"

// The text ends in a line break.
fs_status fs_report(fs_pool *pool, const fs_job *job, const char **text, fs_error *error);
