// The JOB.frd and JOB.dat of fesolve-ccx. Each call does nothing in a job that wants neither.
#pragma once

#include "app/job.h"
#include "io/calculix/frd.h"

// Starts zeroed but for the job.
typedef struct {
    fs_job *job;
    bool is_open;
    fs_frd frd;
    fs_output dat;
} fs_calculix_files;

// Writes the mesh, and puts the job's load cases in the order of the deck's steps.
fs_status fs_begin_calculix_files(fs_calculix_files *files);

// The first passes over a step with modes. The second writes all of such a step.
fs_status fs_draft_calculix_step(fs_calculix_files *files, int step, const fs_results *results);
fs_status fs_draft_calculix_modes(fs_calculix_files *files, int step, const fs_solution *solution);

// Completes the drafts if `status` is FS_OK, and returns the first failure.
fs_status fs_end_calculix_files(fs_calculix_files *files, fs_status status);
