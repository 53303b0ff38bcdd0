// Results as fields on a grid, for ParaView and GiD.
#pragma once

#include "mesh/quality.h"
#include "solver/model/study_description.h"
#include "solver/program/outputs.h"
#include "solver/results.h"

// Starts zeroed but for the first two.
typedef struct {
    fs_outputs *outputs;
    const fs_study_description *study;
} fs_result_files;

// In each format that is wanted.
fs_status fs_draft_results(fs_result_files *files, int result, const fs_model *model,
                           const fs_results *results, fs_error *error);

// Completes the drafts if `status` is FS_OK, and returns the first failure.
fs_status fs_end_result_files(fs_result_files *files, fs_status status, fs_error *error);

fs_status fs_draft_bad_elements(const fs_mesh *mesh, const fs_quality *quality, fs_outputs *outputs,
                                fs_error *error);
