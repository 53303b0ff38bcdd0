// What the user sees while a job runs: one changing line on a terminal, plain lines in a log.
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "solver/analysis/refinement/passes.h"

#include <stdio.h>

// What CalculiX's front ends look for.
static const char FS_CALCULIX_ERROR_MARK[] = " *ERROR ";

// Starts zeroed but for the first six.
typedef struct {
    FILE *out, *err;
    bool as_calculix;
    bool shows_progress;
    bool is_terminal;
    const fs_progress *progress; // if it shows that
    bool line_is_open, has_shown_pass;
    unsigned phases_logged;
    double shown_at, shown_error;
    int warnings_shown, doubts_shown, increment_shown;
} fs_display;

// An fs_progress listener, with the display as its context.
void fs_display_progress(void *context, fs_phase phase, int iterations, double estimated_error);

// In a log, what follows concerns this load case, and its phases are news again.
void fs_display_load_case(fs_display *display, const char *name);

// A line for the pass that has just ended. A log then names no more phases, which only repeat.
void fs_display_pass(fs_display *display, const fs_passes *passes, const fs_units *units);

// Each of these first clears the progress line. Warnings are shown once, and so are doubts where no
// summary has them.
void fs_display_warnings(fs_display *display, const fs_warnings *warnings);
void fs_display_error(fs_display *display, const fs_error *error);
