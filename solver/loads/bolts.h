// Where bolts are cut. The mesh stays whole: see initial_strain.c.
#pragma once

#include "solver/model/description.h"

// Finds the elements that each bolt's plane cuts.
fs_status fs_cut_bolts(const fs_description *description, fs_model *model, fs_warnings *warnings,
                       fs_error *error);

// Refuses a cut that supports, springs, ties or couplings bridge.
fs_status fs_check_bolt_cuts(const fs_step *step, fs_error *error);

// The bolts that the model's load case does not tighten stay as the earlier, solved one left them.
void fs_keep_shortenings(const fs_step *earlier, fs_step *step);
