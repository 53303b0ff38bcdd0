// Envelopes and limits in the report and the summary. The job must have its results.
#pragma once

#include "solver/program/job.h"
#include "solver/program/json.h"

void fs_report_study(cJSON *report, const fs_job *job);
void fs_print_study(FILE *out, const fs_job *job);
