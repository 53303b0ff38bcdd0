// Where a CAD file's mesh is too coarse to follow the geometry.
#pragma once

#include "mesh/mesh.h"

typedef struct {
    int32_t site;    // a curve or a face, as in the mesh's `cad_sites`
    double size;     // of edges that should fit there
    bool is_wrinkle; // only a part of the face needs them, which its curvature tells
} fs_misfit;

typedef struct {
    int count;
    fs_misfit *items;
    fs_vector3 position; // of one of them
} fs_misfits;

// Looks for edges that unfolding has drawn away from their `true_positions`, and for patches
// that turn too far to follow the surface. The mesh is as Gmsh wrote it, but unfolded.
fs_status fs_find_misfits(fs_pool *pool, const fs_mesh *mesh, const fs_vector3 true_positions[],
                          fs_misfits *misfits, fs_error *error);
