// Temperatures, heat fluxes and the heat balance in the summary, the report and the result files.
#pragma once

#include "io/report/json.h"
#include "mesh/write/grid.h"
#include "solver/results/heat/results.h"

#include <stdio.h>

enum { FS_HEAT_FIELDS = 2 };

// These do nothing for results without heat.
void fs_add_heat_fields(const fs_model *model, const fs_results *results, fs_field fields[],
                        int *count);
void fs_print_heat(FILE *out, const fs_model *model, const fs_results *results);
void fs_report_heat(cJSON *result, const fs_model *model, const fs_results *results);

// All that there is to say of a heat case.
void fs_print_heat_case(FILE *out, const fs_model *model, const fs_results *results);
