// The passes of refinement. Each solves the whole study, and its demands give the next one's mesh.
#pragma once

#include "mesh/refine/imprint.h"
#include "solver/analysis/refinement/demands.h"
#include "solver/model/study_description.h"

enum { FS_MOST_PASSES = 16 };

// Starts zeroed, and must stay in place. Release its pool and imprints when done, after a failure
// too.
typedef struct {
    fs_pool pool;
    const fs_study_description *study;
    fs_first_mesh first;
    fs_imprints imprints;
    fs_pass passes[FS_MOST_PASSES];
    fs_demands demands; // of the pass at hand
    double pass_began;
} fs_passes;

// Makes the first pass's mesh from a prepared one, which must outlive the passes. Like the next, it
// fills a zeroed mesh, which is left to be prepared.
fs_status fs_begin_passes(fs_passes *passes, const fs_study_description *study,
                          const fs_mesh *first, fs_mesh *mesh, fs_error *error);

// Once the mesh is prepared. A study that runs with `passes->demands` then fills them in.
fs_status fs_begin_pass(fs_passes *passes, const fs_mesh *mesh, fs_error *error);
void fs_end_pass(fs_passes *passes);

// After a pass that is superseded. The mesh meets its demands as far as the budget allows.
fs_status fs_make_next_mesh(fs_passes *passes, fs_mesh *mesh, fs_error *error);

// After the last pass: raises a doubt if the budget has ended them.
fs_status fs_question_passes(const fs_passes *passes, fs_warnings *warnings, fs_error *error);
