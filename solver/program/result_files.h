// Results as fields on a grid, for ParaView and GiD.
#pragma once

#include "mesh/quality.h"
#include "solver/program/outputs.h"
#include "solver/results.h"

// In each format that is wanted.
fs_status fs_draft_results(const fs_model *model, const fs_results *results, fs_outputs *outputs,
                           fs_error *error);

fs_status fs_draft_bad_elements(const fs_mesh *mesh, const fs_quality *quality, fs_outputs *outputs,
                                fs_error *error);
