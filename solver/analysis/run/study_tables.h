// The tables of a whole study, made from those of its frames.
#pragma once

#include "solver/analysis/run/run.h"

// Adds `results` and `envelopes`, and the extremes over all results. The run must be solved.
// Returns `results`.
const fs_table *fs_tabulate_results(fs_row *row, const fs_study_run *run);

// The results that it covers, and the worst of each value that has a severity.
void fs_tabulate_envelope(fs_row *row, const fs_study_run *run, int envelope);

// The worst over all results of such a value, as "max_von_mises"; NAN if none has it.
double fs_study_extreme(const fs_study_run *run, const char *key);
