// The jobs that one command line asks for: each input, or each variant of each.
#pragma once

#include "app/options.h"
#include "io/case/sweep.h"

enum { FS_MAX_JOBS = 100000 };

// What one job is to solve.
typedef struct {
    const char *path;
    const fs_variant *variant; // NULL without a sweep
    const char *title;         // the path, with the variant's name
    fs_overrides overrides;    // those of --set, then the variant's
    const char *mesh_path;     // in a batch, if the case can be read and names a finished mesh
} fs_task;

typedef struct {
    int count;
    fs_task *tasks;
    const char *table_path; // NULL for a single job without --table
    const char *index_path; // of its pages: like the table's, or NULL without --format html
} fs_batch;

// Its title without the folder.
const char *fs_task_name(const fs_task *task);

// An input as it stands, but for --set.
fs_task fs_plain_task(const fs_options *options, const char *path);

// One task for each input. Touches no file.
fs_status fs_batch_list_inputs(fs_pool *pool, const fs_options *options, fs_batch *batch,
                               fs_error *error);

// Replaces each input by its variants, if there is a sweep, and looks up the meshes. A fault in the
// sweep's table is refused here; a faulty case is left to its own job.
fs_status fs_batch_expand(fs_pool *pool, const fs_options *options, fs_batch *batch,
                          fs_warnings *warnings, fs_error *error);
