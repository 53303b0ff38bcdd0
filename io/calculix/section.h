// What *SECTION PRINT gives for a surface, in a .dat file.
#pragma once

#include "base/platform.h"
#include "io/calculix/frame.h"

// Whether the variable is one of those that ask for it.
bool fs_ccx_is_section_variable(const char *key);

// `time` is the frame's, as the file writes it.
fs_status fs_dat_add_section(fs_output *output, const fs_ccx_frame *frame,
                             const fs_output_request *request, const char *time, fs_error *error);
