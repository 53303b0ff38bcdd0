// Probes, sections, paths and the safety factor in the report.
#pragma once

#include "io/report/json.h"

void fs_report_requests(cJSON *result, const fs_model *model, const fs_results *results);
