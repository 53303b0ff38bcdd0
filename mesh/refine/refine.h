// Local refinement of 10-node tetrahedra, with the new nodes on the true surface.
#pragma once

#include "mesh/refine/ancestry.h"
#include "mesh/refine/bisection.h"

// Each of these fills a zeroed mesh with nodes and elements. fs_inherit and fs_mesh_prepare
// complete it.

// The first mesh itself, on its true surface. An element that this would flatten is cut.
fs_status fs_begin_refinement(const fs_first_mesh *first, fs_mesh *fine, fs_error *error);

// From a mesh that descends from a first one. The sizes should be graded. If the finer mesh has
// folds that cannot be mended, this gives the same mesh again.
fs_status fs_refine_mesh(const fs_bisection *plan, fs_mesh *fine, fs_error *error);
