// The doubts that a result raises by its own fields or modes.
#pragma once

#include "solver/model/doubts.h"
#include "solver/results/modes.h"
#include "solver/results/verdict/limits.h"
#include "solver/results/verdict/second_order_effect.h"

typedef struct {
    int result;
    const fs_step *step;
    fs_warnings *warnings;
} fs_questioned;

// "locking": the mean stress is noise in a material that is nearly incompressible, or that flows.
fs_status fs_question_locking(fs_questioned about, const fs_results *results, fs_error *error);

// "coarse_mesh": the mesh does not resolve a stress peak that may be the highest.
fs_status fs_question_peaks(fs_questioned about, const fs_results *results, fs_error *error);

// "coarse_mesh": the mesh is far too stiff for the lowest mode, whose shape must live.
fs_status fs_question_lowest_mode(fs_questioned about, const fs_modes *modes, fs_error *error);

// "rigid_modes_only": no vibration was asked for.
fs_status fs_doubt_rigid_modes(fs_questioned about, fs_error *error);

// "preload_left_out": the static result lacks the stress of the named load case.
fs_status fs_doubt_preload(fs_questioned about, const fs_state *solved, const char *preload,
                           fs_error *error);

// "unstable": the part buckles before it bears its loads.
fs_status fs_doubt_unstable(fs_questioned about, const fs_found_stability *stability,
                            fs_error *error);

// "large_displacement": linear theory does not hold, by more than the limits' error bars can tell.
fs_status fs_question_linearity(fs_questioned about, const fs_results *results,
                                const fs_second_order *second_order, bool has_error_bars,
                                fs_error *error);
