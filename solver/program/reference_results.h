// How each reference point moves and turns.
#pragma once

#include "solver/program/json.h"
#include "solver/program/rows.h"

void fs_report_references(cJSON *result, const fs_model *model, const fs_results *results);
void fs_print_references(FILE *out, const fs_model *model, const fs_results *results);
