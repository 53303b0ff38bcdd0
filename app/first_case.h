// The case file that `fesolve init` writes.
#pragma once

#include "app/job.h"

// Inspects the job's mesh and writes NAME.cfg for it, never over an existing file.
fs_status fs_job_write_first_case(fs_job *job);
