// Modes in the report and in the summary.
#pragma once

#include "app/job.h"
#include "io/report/json.h"

// Each does nothing for a result without modes.
void fs_report_modes(cJSON *entry, const fs_job *job, int result);
void fs_print_modes(FILE *out, const fs_job *job, int result);

// `frequencies` and `buckling_factors`, each of the result whose first is lowest.
void fs_report_governing_modes(cJSON *report, const fs_job *job);
