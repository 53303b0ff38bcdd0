// Results for a spreadsheet: NAME.csv, and NAME.paths.csv if the case has paths.
#pragma once

#include "app/job.h"

// Leaves drafts, if the format is wanted. The job must have all its solutions.
fs_status fs_draft_csv_files(fs_job *job);
