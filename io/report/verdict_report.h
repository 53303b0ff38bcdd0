// Hot spots, limits, doubts and the verdict, in the report and in the summary.
#pragma once

#include "app/job.h"
#include "io/report/json.h"

void fs_report_hot_spots(cJSON *result, const fs_mesh *mesh, const fs_results *results);
void fs_report_doubts(cJSON *report, const fs_job *job);
void fs_report_verdict(cJSON *report, const fs_job *job);

void fs_print_hot_spots(FILE *out, const fs_model *model, const fs_results *results);
void fs_print_doubts(FILE *out, const fs_job *job);
void fs_print_verdict(FILE *out, const fs_job *job);
