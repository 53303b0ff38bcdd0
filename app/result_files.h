// The fields of frames as files for ParaView and GiD, and as pictures.
#pragma once

#include "app/outputs.h"
#include "mesh/quality.h"
#include "solver/model/study_description.h"
#include "solver/results/frame/frame.h"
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

// These two serve as an fs_sink's `take` and `await`. Each frame becomes a step in every format
// that is wanted, and gains the name of its file.
fs_status fs_draft_frames(fs_result_files *files, int count, const fs_result_frame frames[],
                          fs_error *error);
fs_status fs_await_result_files(fs_result_files *files, fs_error *error);

// Completes the drafts if `status` is FS_OK, and returns the first failure.
fs_status fs_end_result_files(fs_result_files *files, fs_status status, fs_error *error);

fs_status fs_draft_bad_elements(const fs_mesh *mesh, const fs_quality *quality, fs_outputs *outputs,
                                fs_error *error);
