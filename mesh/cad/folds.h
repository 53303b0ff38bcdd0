// The elements of a CAD file's mesh that curving has folded.
#pragma once

#include "mesh/mesh.h"

// Mends them by moving inner nodes, or else draws their edges straighter. The mesh needs no more
// preparation than right-handed elements, and its surface in groups of faces.
fs_status fs_unfold_elements(fs_mesh *mesh, fs_error *error);
