// A job's state as tables, from which the summary, the JSON report and the page are drawn.
#pragma once

#include "app/job.h"

// As much as the job's stage allows: `info` gets the groups, `check` the selections, and a solve
// the results. The pool owns the row, and is marked if memory runs out.
fs_row *fs_tabulate_job(fs_pool *pool, const fs_job *job);

// NAME.json, and what `check` and `info` print with --json.
fs_status fs_report_as_json(fs_pool *pool, const fs_job *job, const char **text, fs_error *error);

void fs_show_summary(fs_job *job);
