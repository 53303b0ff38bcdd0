// The JOB.frd, JOB.dat and JOB.sta of fesolve-ccx. Each call does nothing in any other job.
#pragma once

#include "app/job.h"
#include "io/calculix/frd.h"

// Starts zeroed but for the job.
typedef struct {
    fs_job *job;
    bool is_open;
    fs_frd frd;
    fs_output dat, sta;
    int earlier_increments; // in the stages so far of the step that is being solved
    bool has_failed;        // to bear a load; the later steps have no results
} fs_calculix_files;

// Writes the mesh, and puts the job's load cases in the order of the deck's steps.
fs_status fs_begin_calculix_files(fs_calculix_files *files);

// The first passes over a step with modes. The second writes all of such a step.
fs_status fs_draft_calculix_step(fs_calculix_files *files, const fs_result_frame *result);
fs_status fs_draft_calculix_modes(fs_calculix_files *files, int step, const fs_solution *solution);

// An increment before the last of a load case, numbered from 1.
bool fs_calculix_wants_increment(const fs_calculix_files *files, int step, int number);
fs_status fs_draft_calculix_increment(fs_calculix_files *files, const fs_result_frame *result);

// Completes the drafts if `status` is FS_OK, and returns the first failure.
fs_status fs_end_calculix_files(fs_calculix_files *files, fs_status status);
