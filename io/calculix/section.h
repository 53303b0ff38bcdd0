// What *SECTION PRINT gives for a surface, in a .dat file.
#pragma once

#include "base/platform.h"
#include "io/calculix/frame.h"

typedef struct {
    fs_resultant load; // about the origin
    double area;
    fs_vector3 position, normal; // their integrals over the area
} fs_ccx_surface_sums;

// The table of a contact pair lacks the torque and the bending moment.
fs_status fs_dat_add_sums(fs_output *output, const fs_ccx_surface_sums *sums, bool is_of_pair,
                          fs_error *error);

// Whether the variable is one of those that ask for it.
bool fs_ccx_is_section_variable(const char *key);

// `time` is the frame's, as the file writes it.
fs_status fs_dat_add_section(fs_output *output, const fs_ccx_frame *frame,
                             const fs_output_request *request, const char *time, fs_error *error);
