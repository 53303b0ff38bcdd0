// The quadrature points of selected faces, for integrating what varies along them.
#pragma once

#include "mesh/select.h"

// Face i has the points of its rule at stride * i + q. Places beyond those repeat the last
// position, and have no area.
typedef struct {
    const fs_selection *selection;
    size_t stride, count;
    fs_vector3 *positions;
    fs_vector3 *areas; // outward, as long as the point's share of the exposed area
} fs_face_points;

static inline fs_quadrature fs_face_quadrature(const fs_mesh *mesh, fs_face face)
{
    return fs_side_of(mesh, face)->type->precise;
}

size_t fs_face_point_stride(const fs_mesh *mesh, const fs_selection *selection);

fs_status fs_find_face_points(fs_pool *pool, const fs_mesh *mesh, const fs_selection *selection,
                              fs_face_points *points, fs_error *error);
