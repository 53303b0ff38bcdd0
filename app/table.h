// A batch at a glance: one row for each job, on the screen and as CSV.
#pragma once

#include "app/job.h"
#include "mesh/label.h"

// The numbers are the extremes over the job's results, and NAN where it has none.
typedef struct {
    const fs_task *task;
    fs_status status;
    double unknowns, max_displacement, max_von_mises, min_safety_factor, max_temperature, seconds;
    double min_frequency, min_buckling_factor;
    fs_verdict verdict;
    int doubt_count;
    const char *message; // its first line
    const char *page;    // NULL unless this run wrote one
    const fs_units *units;
} fs_table_row;

typedef struct {
    int count;
    fs_table_row *rows;
} fs_table;

// Each row says that its job has not finished.
fs_status fs_table_begin(fs_pool *pool, const fs_batch *batch, fs_table *table, fs_error *error);
fs_table_row fs_table_row_of(fs_pool *pool, const fs_job *job);

// "3 of 4 solved, 1 of them beyond a limit, 1 undecided."
fs_label fs_table_tally(const fs_table *table);

void fs_table_print(FILE *out, const fs_table *table);

// Whole or not at all.
fs_status fs_table_write(const fs_table *table, const char *path, fs_error *error);
