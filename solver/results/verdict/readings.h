// Reading the values that limits bound, with their error bars. Of equal values, the first result
// and then the lowest node id govern.
#pragma once

#include "solver/results/modes.h"
#include "solver/results/verdict/limits.h"
#include "solver/results/verdict/second_order_effect.h"

// What linear theory leaves out joins the error bars. `displacement_errors` is NULL, or has for
// each check the relative error of its displacement, or NAN where the mesh error will do.
fs_status fs_read_fields(fs_checks *checks, int result, const fs_step *step,
                         const fs_results *results, const fs_second_order *left_out,
                         const double displacement_errors[], fs_error *error);

void fs_read_modes(fs_checks *checks, int result, const fs_modes *modes);
