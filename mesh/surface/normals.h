// The normals and curvatures, at the nodes, of the true surface that outer faces stand for.
#pragma once

#include "mesh/select.h"
#include "mesh/surface/curvature.h"

typedef struct {
    // Outward and of unit length, in the order of the face's nodes. Faces that meet smoothly agree
    // at their common nodes, and a rigid motion that slides the surface in itself is square to all.
    fs_vector3 at_nodes[FS_MAX_FACE_NODES];
    double doubt; // the angle by which they may be off; 0 on a plane, a cylinder or a sphere
    bool is_flat;
    // At the same nodes, unless it is flat. They turn the normals with such a rigid motion.
    fs_curvature *curvatures;
} fs_face_normals;

// One for each of the selection's faces, which are outer ones.
fs_status fs_find_normals(fs_pool *pool, const fs_mesh *mesh, const fs_selection *selection,
                          fs_face_normals **normals, fs_error *error);
