// What the program prints for people.
#pragma once

#include "app/job.h"

// As much as the job's stage allows: `info` gets the groups, `check` the selections, and a solve
// the results.
void fs_print_summary(FILE *out, const fs_job *job);
