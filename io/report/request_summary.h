// Probes, sections, paths and the safety factor in the summary.
#pragma once

#include "solver/results/results.h"

#include <stdio.h>

// Where they lie, for `check`.
void fs_print_request_places(FILE *out, const fs_model *model);

void fs_print_probes(FILE *out, const fs_model *model, const fs_results *results);
void fs_print_requests(FILE *out, const fs_model *model, const fs_results *results);
