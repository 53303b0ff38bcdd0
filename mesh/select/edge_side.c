#include "mesh/select/edge_side.h"

#include "mesh/measure.h"
#include "mesh/topology.h"

fs_vector3 fs_offset_from_edge(const fs_mesh *mesh, const fs_index ends[2], fs_index node)
{
    const fs_vector3 *x = mesh->positions, along = fs_unit(fs_subtract(x[ends[1]], x[ends[0]]));
    const fs_vector3 offset = fs_subtract(x[node], x[ends[0]]);
    return fs_add_scaled(offset, -fs_dot(offset, along), along);
}

fs_edge_side fs_edge_side_at(const fs_mesh *mesh, fs_face face, fs_index a, fs_index b)
{
    fs_index corners[FS_MAX_FACE_CORNERS], apex = -1;
    double middle[FS_MAX_FACE_CORNERS] = {0};
    fs_vector3 across = {0};
    for (int k = fs_face_corners(mesh, face, corners); k-- > 0;) {
        if (corners[k] == a || corners[k] == b) {
            middle[k] = 0.5;
            continue;
        }
        const fs_vector3 offset = fs_offset_from_edge(mesh, (fs_index[2]){a, b}, corners[k]);
        if (fs_dot(offset, offset) >= fs_dot(across, across)) {
            across = offset;
            apex = corners[k];
        }
    }
    return (fs_edge_side){face,
                          fs_unit(fs_face_normal(mesh, face, middle)),
                          fs_unit(across),
                          fs_length(across),
                          {a, b},
                          apex};
}

bool fs_next_outer_face_at(const fs_mesh *mesh, fs_index corner, fs_index *cursor, fs_face *face)
{
    const fs_lists *stars = &mesh->corner_elements;
    while (*cursor / FS_MAX_SIDES < stars->start[corner + 1] - stars->start[corner]) {
        *face = (fs_face){stars->items[stars->start[corner] + *cursor / FS_MAX_SIDES],
                          *cursor % FS_MAX_SIDES};
        ++*cursor;
        if (mesh->neighbours[face->element][face->side] < 0 &&
            fs_side_of(mesh, *face)->corner_bits >>
                    fs_corner_position(mesh, face->element, corner) &
                1)
            return true;
    }
    return false;
}

fs_vector3 fs_middle_normal(const fs_mesh *mesh, fs_face face)
{
    return fs_unit(fs_face_normal(mesh, face, fs_face_centre(mesh, face)));
}

bool fs_stays_within(const fs_mesh *mesh, fs_index corner, fs_vector3 normal, double angle)
{
    fs_face face;
    for (fs_index cursor = 0; fs_next_outer_face_at(mesh, corner, &cursor, &face);)
        if (fs_dot(fs_middle_normal(mesh, face), normal) < cos(angle))
            return false;
    return true;
}
