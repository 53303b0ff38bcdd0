// CalculiX's .dat file: the tables of modes, and what the requests to print ask for.
#pragma once

#include "base/platform.h"
#include "io/calculix/frame.h"
#include "mesh/write/text.h"

typedef struct {
    char text[FS_NUMBER_WIDTH];
} fs_ccx_number;

// As Fortran's E format has it: 0.1250000E+03, behind a blank or a sign.
fs_ccx_number fs_ccx_fraction(double value, int digits);

fs_status fs_dat_add_frame(fs_output *output, const fs_ccx_frame *frame, fs_error *error);

// It stands before the frames of the modes.
fs_status fs_dat_add_mode_tables(fs_output *output, fs_analysis_kind analysis,
                                 const fs_modes *modes, fs_error *error);
