// Ties glue outer faces whose meshes need not match.
#pragma once

#include "solver/model/equations.h"

typedef struct fs_tie_entry {
    fs_entry entry;
    fs_region other_side; // without places, the entry's region has both sides, on different bodies
    double within;        // the widest gap; 0 for one that suits the size of the faces
} fs_tie_entry;

// Adds the relations of all ties, and their summaries to the model's selections.
fs_status fs_apply_ties(const fs_description *description, fs_model *model, fs_equations *equations,
                        fs_warnings *warnings, fs_error *error);
