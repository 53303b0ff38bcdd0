// How far a result can be trusted, in the plain words of the summary and the report.
#pragma once

#include "solver/model/model.h"

typedef struct {
    char text[256];
} fs_sentence;

fs_sentence fs_solver_error_note(const fs_model *model, double solver_error);
fs_sentence fs_mesh_error_note(double mesh_error);

// For a stress peak that is not FS_SMOOTH.
fs_sentence fs_singularity_note(fs_singularity singularity);
