// Results as fields on a grid, for ParaView and GiD.
#pragma once

#include "app/outputs.h"
#include "mesh/quality.h"
#include "mesh/write/grid.h"
#include "solver/model/study_description.h"
#include "solver/results/envelope.h"
#include "solver/results/modes.h"
#include "solver/results/results.h"
#include "view/page/gallery.h"

// Starts zeroed but for the first three.
typedef struct {
    fs_outputs *outputs;
    const fs_study_description *study;
    fs_gallery *gallery;
    fs_output gid_results; // open from the first step on
    int gid_step_count;

    // The latest step. Of several, each VTU file is written while the next case is solved.
    fs_pool pool;
    fs_grid grid;
    fs_background background;
    fs_output vtu;
    const char *vtu_path;
    fs_status status;
    fs_error error;
} fs_result_files;

// Each begins a step in every format that is wanted. Until fs_await_result_files returns, its
// fields must stay and no other step may begin.
fs_status fs_draft_results(fs_result_files *files, int result, const fs_model *model,
                           const fs_results *results, fs_error *error);
fs_status fs_draft_envelope(fs_result_files *files, int index, const fs_model *model,
                            const fs_stress_points *points, const fs_envelope *envelope,
                            fs_error *error);
fs_status fs_await_result_files(fs_result_files *files, fs_error *error);

// A step for each mode. They are written when it returns.
fs_status fs_draft_modes(fs_result_files *files, int result, const fs_model *model,
                         const fs_stress_points *points, const fs_modes *modes, fs_error *error);

// Completes the drafts if `status` is FS_OK, and returns the first failure.
fs_status fs_end_result_files(fs_result_files *files, fs_status status, fs_error *error);

fs_status fs_draft_bad_elements(const fs_mesh *mesh, const fs_quality *quality, fs_outputs *outputs,
                                fs_error *error);
