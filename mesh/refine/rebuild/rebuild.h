// The surface that a mesh without geometry stands for.
#pragma once

#include "mesh/mesh.h"
#include "mesh/refine/patch.h"

// For a prepared mesh of 10-node tetrahedra: a patch for each outer face, and for each inner one
// that lies in a group of faces or between two groups of elements or materials. Neighbours agree
// along their edges.
fs_status fs_rebuild_surface(fs_pool *pool, const fs_mesh *mesh, const fs_surface_patch **patches,
                             fs_index *count, fs_error *error);
