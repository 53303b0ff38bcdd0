// What the end of a load path means for its result.
#pragma once

#include "solver/model/analysis.h"
#include "solver/model/deformation.h"

// Or else it is the solution that ends, and the part may bear more.
static inline bool fs_part_gives_way(const fs_load_path *path)
{
    return path->end != FS_LOAD_REACHED && path->end != FS_LOST_CONVERGENCE &&
           path->end != FS_NO_COLLAPSE;
}

// Whether the path has found what its case asks for: the state under the loads, or a collapse. A
// linear solution has no path, and always has.
static inline bool fs_path_is_complete(const fs_analysis *analysis, const fs_load_path *path)
{
    if (!path)
        return true;
    return analysis->loading.seeks_collapse ? fs_part_gives_way(path)
                                            : path->end == FS_LOAD_REACHED;
}

typedef struct {
    const char *key;    // in the report
    const char *cause;  // a clause
    const char *remedy; // whole sentences, for a path that is not complete
} fs_path_end_words;

fs_path_end_words fs_words_for_path_end(fs_path_end_kind end);
