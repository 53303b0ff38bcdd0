// Finds out where and why Gmsh cannot mesh a part, from a mesh of its faces alone.
#pragma once

#include "mesh/cad/source.h"

typedef struct {
    const fs_cad_source *source;
    const char *variables;
    const char *preparation; // statements that set the sizes, and leave the faces in `faces()`
    const char *face_noun;
    double millimetres;
} fs_failed_meshing;

// Adds a line with the place and the cause to `failure`, if it finds them.
void fs_diagnose_meshing(const fs_failed_meshing *failed, fs_error *failure);
