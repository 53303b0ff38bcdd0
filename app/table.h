// A batch at a glance: one row for each job, on the screen and as CSV.
#pragma once

#include "app/job.h"
#include "mesh/label.h"

// The numbers are the extremes over the job's results, and NAN where it has none.
typedef struct {
    const fs_task *task;
    fs_status status;
    double unknowns, seconds;
    double extremes[FS_QUANTITY_COUNT];
    fs_verdict verdict;
    int doubt_count;
    const char *message; // its first line
    const char *page;    // NULL unless this run wrote one
    const fs_units *units;
} fs_batch_row;

typedef struct {
    int count;
    fs_batch_row *rows;
} fs_batch_table;

// Each row says that its job has not finished.
fs_status fs_batch_table_begin(fs_pool *pool, const fs_batch *batch, fs_batch_table *table,
                               fs_error *error);
fs_batch_row fs_batch_row_of(fs_pool *pool, const fs_job *job);

// "3 of 4 solved, 1 of them beyond a limit, 1 undecided."
fs_label fs_batch_table_tally(const fs_batch_table *table);

void fs_batch_table_print(FILE *out, const fs_batch_table *table);

// Whole or not at all.
fs_status fs_batch_table_write(const fs_batch_table *table, const char *path, fs_error *error);
