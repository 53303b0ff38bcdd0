// Measures of a face that its corners alone decide.
#pragma once

#include "mesh/select.h"

// The outward normal times the area that the corners enclose, as seen along it.
static inline fs_vector3 fs_corner_area(const fs_mesh *mesh, fs_face face)
{
    const fs_element_side *side = fs_side_of(mesh, face);
    const fs_index *nodes = fs_element_nodes(mesh, face.element);
    const fs_vector3 *x = mesh->positions;
    const fs_index first = nodes[side->nodes[0]], second = nodes[side->nodes[1]],
                   third = nodes[side->nodes[2]], last = nodes[side->nodes[side->corner_count - 1]];
    return fs_scale(0.5,
                    fs_cross(fs_subtract(x[third], x[first]), fs_subtract(x[last], x[second])));
}

// How far the face's element reaches behind it.
static inline double fs_depth_behind(const fs_mesh *mesh, fs_face face)
{
    const fs_index *nodes = fs_element_nodes(mesh, face.element);
    const fs_vector3 area = fs_corner_area(mesh, face),
                     origin = mesh->positions[nodes[fs_side_of(mesh, face)->nodes[0]]];
    double deepest = 0;
    for (int a = 0; a < fs_element_type_of(mesh, face.element)->corner_count; a++)
        deepest =
            FS_MAX(deepest, fabs(fs_dot(area, fs_subtract(origin, mesh->positions[nodes[a]]))));
    return deepest / fs_length(area);
}
