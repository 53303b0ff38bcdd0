// Envelopes and the extremes over all results, in the report and in the summary.
#pragma once

#include "app/job.h"
#include "base/printable.h"
#include "io/report/json.h"
#include "mesh/label.h"

void fs_report_study(cJSON *report, const fs_job *job);
void fs_print_study(FILE *out, const fs_job *job);

// " MPa" and ", node 7 at (1, 2, 3)"; empty for a quantity that has none.
fs_label fs_quantity_unit(const fs_job *job, fs_quantity quantity);
fs_text fs_quantity_place(const fs_job *job, fs_quantity quantity, fs_index node);
