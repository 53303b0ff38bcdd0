// A case file, read and checked as far as is possible without its mesh.
#pragma once

#include "solver/input/overrides.h"
#include "solver/model/study_description.h"

// Starts zeroed but for the overrides; release its pool when done, after a failure too.
typedef struct {
    fs_pool pool;
    fs_overrides overrides;
    const char *path;
    int file_count;
    const char **files;    // the case file and all that it includes
    const char *mesh_path; // resolved against the folder of the file that names it
    fs_location mesh_named_at;
    int order;                  // for fs_mesh_prepare
    fs_description description; // what all load cases share
    fs_study_description study;
} fs_case;

// The keys at the top of a case, and NULL.
extern const char *const FS_CASE_KEYS[];

fs_status fs_case_read(const char *path, fs_case *input, fs_warnings *warnings, fs_error *error);
