// CalculiX's .sta file: a line for each increment.
#pragma once

#include "base/platform.h"
#include "io/case/deck_requests.h"
#include "solver/model/deformation.h"

fs_status fs_sta_begin(fs_output *output, fs_error *error);

// The increments of a stage, numbered on from `earlier`. Without a path, it has one.
fs_status fs_sta_add_stage(fs_output *output, const fs_step_requests *stage, int earlier,
                           const fs_load_path *path, fs_error *error);
