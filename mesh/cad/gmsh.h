// Has the gmsh program run a script on a CAD file, and keeps what it makes in the user's cache.
#pragma once

#include "mesh/cad/source.h"

enum { FS_MOST_GMSH_RESULTS = 3 };

typedef struct {
    const fs_cad_source *source;
    const char *script;    // follows the loading of the source, and writes a file named "result"
    const char *extension; // of that file
    const char *remedy;    // if Gmsh fails; NULL if the caller adds one
    // Gets the files. If it refuses those from the cache, it gets new ones.
    fs_status (*take)(void *context, const fs_file results[], bool is_reused, fs_error *error);
    void *context;
    // Statements before the script, or NULL. They tell one try at the task from the next: the
    // cache serves the result that was taken, whichever try made it.
    const char *variables;
    const char *further_extensions[FS_MOST_GMSH_RESULTS - 1]; // of other results, or NULL
    bool tolerates_errors; // a result is taken whatever Gmsh's status
} fs_gmsh_task;

fs_status fs_gmsh_run(const fs_gmsh_task *task, fs_error *error);

// Steps over a line of a result: so many finite numbers, then " end".
bool fs_gmsh_read_numbers(const char **at, double numbers[], int count);
