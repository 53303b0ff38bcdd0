// `fesolve view`, and the picture that `fesolve info` draws.
#pragma once

#include "app/job.h"

// The job is begun, and has read nothing yet.
fs_status fs_job_view(fs_job *job);

// Follows fs_job_inspect_mesh.
fs_status fs_job_draw_sparsity(fs_job *job);
