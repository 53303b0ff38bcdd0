// How each reference point moves and turns.
#pragma once

#include "io/report/json.h"
#include "io/report/rows.h"

void fs_report_references(cJSON *result, const fs_model *model, const fs_results *results);
void fs_print_references(FILE *out, const fs_model *model, const fs_results *results);
