// The nearest point of a prepared mesh's surface. For its volume, see fs_mesh_locate.
#pragma once

#include "mesh/select.h"

typedef struct {
    fs_face face;
    double point[3]; // barycentric
    double distance; // infinite if every face is skipped
} fs_surface_point;

// `skipped_sides` may be NULL, or holds for each element a bit for each face to pass over.
fs_surface_point fs_locate_on_surface(const fs_mesh *mesh, fs_vector3 position,
                                      const uint8_t *skipped_sides);
