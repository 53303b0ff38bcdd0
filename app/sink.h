// Where the program sends a study's results: to files, pictures and progress lines.
#pragma once

#include "app/job.h"

// Solves the job's study, which must be checked, and leaves drafts of its result files.
fs_status fs_solve_into_files(fs_job *job);
