// Where elements share their corners, and yet their fields do not meet.
#pragma once

#include "mesh/select.h"

// Whether the mesh has both linear and quadratic elements.
bool fs_mixes_orders(const fs_mesh *mesh);

// A hanging node lies in the middle of an edge that a linear element has too.
bool fs_is_hanging_node(const fs_mesh *mesh, fs_index node);

// A quadrilateral that meets two triangles. All three lie inside the solid, and each element is
// its own neighbour there.
typedef struct {
    fs_face quadrilateral, triangles[2];
} fs_split_face;

typedef struct {
    fs_index count;
    fs_split_face *items; // by ascending quadrilateral
} fs_split_faces;

fs_status fs_find_split_faces(fs_pool *pool, const fs_mesh *mesh, fs_split_faces *found,
                              fs_error *error);

// Whether one of an element's sides is among the three faces of a split face.
static inline bool fs_is_split(const fs_mesh *mesh, fs_face face)
{
    return mesh->neighbours[face.element][face.side] == face.element;
}

// The face must be one of its three.
fs_split_face fs_split_face_at(const fs_mesh *mesh, fs_face face);
