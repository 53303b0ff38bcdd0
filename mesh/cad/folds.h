// The elements of a CAD file's mesh that curving has folded.
#pragma once

#include "mesh/mesh.h"

typedef struct {
    fs_index count;
    // Of each folded element's most bent edge, on average: the angle through which it turns, and
    // its length.
    double turn, length;
} fs_folds;

// The mesh is as below.
fs_folds fs_measure_folds(const fs_mesh *mesh);

// Mends them by moving inner nodes, or else draws their edges straighter, with a warning. The mesh
// needs no more preparation than right-handed elements that are all marked as curved, and its
// surface in groups of faces. What stays invalid is left to the quality check.
fs_status fs_unfold_elements(fs_mesh *mesh, fs_warnings *warnings, fs_error *error);
