// What solving settles about the loads: the bolts' forces, and a free body's acceleration.
#pragma once

#include "solver/program/json.h"
#include "solver/program/rows.h"

void fs_report_load_results(cJSON *result, const fs_model *model);
void fs_print_load_results(FILE *out, const fs_model *model);
