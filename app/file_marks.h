// Tells from a file's first and last bytes whether fesolve wrote it, and for what.
#pragma once

#include <stdbool.h>

typedef enum {
    FS_JOB_FILE,     // any of a job's results but its report
    FS_BATCH_FILE,   // the table, and the index of the pages
    FS_COMMAND_FILE, // of convert, matrix, view --png or info --sparsity
} fs_file_role;

bool fs_bears_mark(const char *path, fs_file_role role);
