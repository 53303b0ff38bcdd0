// Finding the modes of a load case or combination.
#pragma once

#include "solver/analysis/modes/load_stiffness.h"
#include "solver/results/modes.h"

typedef struct {
    const fs_analysis *analysis;
    const fs_step *step;
    fs_location where;
    const fs_loaded_state *own; // NULL if the case has no static solution of its own
    fs_pool *shapes;            // holds the modes' shapes, and nothing else
    int preload_count;
    const fs_loaded_state *preloads;
    int result; // which doubts concern
} fs_mode_request;

// (K + the stiffness that all states add) x = omega^2 M x. Without any, the model may have
// mechanisms.
fs_status fs_find_natural_modes(fs_solver *solver, fs_pool *pool, const fs_mode_request *request,
                                fs_modes *modes, fs_error *error);

// (K + the stiffness that the preloads add + factor * that of its own state) x = 0.
fs_status fs_find_buckling_modes(fs_solver *solver, fs_pool *pool, const fs_mode_request *request,
                                 fs_modes *modes, fs_error *error);

// Warns where the list of modes, before fs_keep_band, is not what was asked for, and raises the
// doubt about a mechanism. The two above do that themselves, unless the model has planes of
// symmetry.
fs_status fs_question_modes(const fs_mode_request *request, const fs_modes *modes,
                            fs_warnings *warnings, fs_error *error);
