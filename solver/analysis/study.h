// The steps of all load cases and combinations, which share what they can.
#pragma once

#include "solver/model/study_description.h"

// Starts zeroed; call fs_study_release when done, after a failure too.
typedef struct {
    fs_pool pool;
    const fs_study_description *description;
    fs_step common;     // has the supports that all cases share
    fs_model *mirrored; // for each load case; used if it adds planes of symmetry
    fs_step *steps;     // for each result
    fs_step *supported; // for each load case, without its loads
    int *leaders;       // for each load case: the first one with the same constraints
    int *order;         // of solving: cases with one leader follow each other
} fs_study;

// Checks all cases and combinations. `common` becomes their model, with the selections of all.
// Both borrow from the descriptions and from the prepared mesh.
fs_status fs_build_study(const fs_description *description, const fs_study_description *cases,
                         const fs_mesh *mesh, fs_model *common, fs_study *study,
                         fs_warnings *warnings, fs_error *error);

// To bound memory, only the first case keeps its loads. This gives another its loads again.
fs_status fs_study_restore_loads(fs_study *study, int load_case, fs_warnings *warnings,
                                 fs_error *error);

// Once its preload is solved, gives a case's supports the displacements that they keep from there.
fs_status fs_study_keep_displacements(fs_study *study, int load_case, const fs_vector3 earlier[],
                                      fs_error *error);

// Gives a combination's step its prescribed values and singularities, but no loads yet.
fs_status fs_study_begin_combination(const fs_study *study, const fs_combination_entry *entry,
                                     fs_step *sum, fs_error *error);

void fs_study_release(fs_study *study);
