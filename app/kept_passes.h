// The last mesh of a refinement, in the cache. A job whose first pass comes out the same, to the
// last bit, goes straight on to that mesh. It is judged there as any other, so a file that suits
// the job less than it seemed to costs only further passes.
#pragma once

#include "solver/analysis/refinement/passes.h"

// Starts zeroed; release its pool when done. None of these calls fails: the passes are then run.
typedef struct {
    fs_pool pool;
    const char *path; // NULL until the first pass has ended, or without a cache
    char *bytes;      // what is to be written
    size_t size;
} fs_kept_passes;

// After a first pass that is superseded. If it returns true, it has done as fs_make_next_mesh
// would, up to the last pass.
bool fs_recall_passes(fs_kept_passes *kept, fs_passes *passes, fs_mesh *mesh);

// Notes a mesh from fs_make_next_mesh, with the passes before it, in case it is the last.
void fs_note_passes(fs_kept_passes *kept, fs_passes *passes, fs_mesh *mesh);

void fs_keep_passes(fs_kept_passes *kept);
