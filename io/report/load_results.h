// What solving settles about the loads: the bolts' forces, and a free body's acceleration.
#pragma once

#include "io/report/json.h"
#include "io/report/rows.h"

void fs_report_load_results(cJSON *result, const fs_model *model);
void fs_print_load_results(FILE *out, const fs_model *model);
