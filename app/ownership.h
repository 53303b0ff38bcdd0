// Who may replace a file: only the job or command that wrote it. Its content tells whether fesolve
// wrote it, and the reports in its folder for which job.
#pragma once

#include "app/file_marks.h"
#include "base/error.h"

typedef struct {
    fs_file_role role;
    const char *input, *report; // the paths of a job's
} fs_writer;

// NULL if the writer may replace or remove what is at this path. Else what that is, in words that
// complete "would replace ...". An empty file is nobody's. A lack of memory marks the pool.
const char *fs_other_owner(fs_pool *pool, const char *path, fs_writer writer);
bool fs_may_replace(const char *path, fs_writer writer);

// The same as a refusal with a remedy.
fs_status fs_check_owner(const char *path, fs_writer writer, fs_error *error);

bool fs_is_same_file(fs_pool *pool, const char *first, const char *second);

// The report's field for the path from its folder to the job's input, which holds from any working
// folder and after both have moved.
#define FS_INPUT_FROM_REPORT "input_from_report"

// That path; NULL if the input lies beside the report, or its folder is missing.
const char *fs_input_from_report(fs_pool *pool, fs_writer job);
