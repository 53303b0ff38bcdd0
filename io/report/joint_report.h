// Joints in the report and in the summary.
#pragma once

#include "solver/results/results.h"

#include <cJSON.h>
#include <stdio.h>

// Each adds the forces if `results` is given. A result without joints gets nothing.
void fs_report_joints(cJSON *parent, const fs_model *model, const fs_results *results);
void fs_print_joints(FILE *out, const fs_model *model, const fs_results *results);
