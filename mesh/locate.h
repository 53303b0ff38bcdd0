// The nearest point of a prepared mesh's surface, or of some of its elements. For the whole mesh,
// see fs_mesh_locate.
#pragma once

#include "mesh/select.h"

typedef struct {
    fs_face face;
    double point[FS_MAX_FACE_CORNERS];
    double distance; // infinite if every face is skipped
} fs_surface_point;

static inline fs_mesh_point fs_point_in_element(const fs_mesh *mesh, fs_surface_point on_face)
{
    fs_mesh_point inside = {on_face.face.element, .distance = on_face.distance};
    const fs_element_side *side = fs_side_of(mesh, on_face.face);
    for (int a = 0; a < side->corner_count; a++)
        inside.point[side->nodes[a]] = on_face.point[a];
    return inside;
}

// `skipped_sides` may be NULL, or holds for each element a bit for each face to pass over.
fs_surface_point fs_locate_on_surface(const fs_mesh *mesh, fs_vector3 position,
                                      const uint8_t *skipped_sides);

typedef struct {
    fs_index count;
    fs_index *elements; // ascending; NULL stands for the first `count`
} fs_element_set;

// The elements that a straight line passes through, or by within a third of their size.
fs_status fs_elements_near_line(fs_pool *pool, const fs_mesh *mesh, fs_vector3 from, fs_vector3 to,
                                fs_element_set *near, fs_error *error);

// The point in these elements, or else the nearest on their outer faces. Its distance is infinite
// if they have none.
fs_mesh_point fs_locate_among(const fs_mesh *mesh, fs_element_set set, fs_vector3 position);

fs_vector3 fs_mesh_point_position(const fs_mesh *mesh, fs_index element, const double point[]);
