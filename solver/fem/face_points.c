#include "solver/fem/face_points.h"

#include "mesh/measure.h"

enum { SMALLEST_THREADED = 1024 };

size_t fs_face_point_stride(const fs_mesh *mesh, const fs_selection *selection)
{
    int stride = 0;
    for (fs_index i = 0; i < selection->face_count; i++)
        stride = FS_MAX(stride, fs_face_quadrature(mesh, selection->faces[i]).count);
    return (size_t)stride;
}

fs_status fs_find_face_points(fs_pool *pool, const fs_mesh *mesh, const fs_selection *selection,
                              fs_face_points *points, fs_error *error)
{
    const size_t stride = fs_face_point_stride(mesh, selection),
                 count = stride * (size_t)selection->face_count;
    *points = (fs_face_points){selection, stride, count, FS_NEW(pool, fs_vector3, count),
                               FS_NEW(pool, fs_vector3, count)};
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for if (selection->face_count > SMALLEST_THREADED)
    for (fs_index i = 0; i < selection->face_count; i++) {
        const fs_face face = selection->faces[i];
        const fs_element_side *side = fs_side_of(mesh, face);
        const fs_quadrature rule = side->type->precise;
        const fs_vector3 origin =
            mesh->positions[fs_element_nodes(mesh, face.element)[side->nodes[0]]];
        const double measure = side->type->measure * fs_exposed_share(selection, face);
        fs_vector3 *positions = points->positions + points->stride * i, tangents[2];
        for (int q = 0; q < rule.count; q++) {
            positions[q] =
                fs_add(origin, fs_face_map_at(mesh, face, rule.points[q].point, tangents));
            points->areas[points->stride * i + q] =
                fs_scale(measure * rule.points[q].weight, fs_cross(tangents[0], tangents[1]));
        }
        for (int q = rule.count; q < (int)stride; q++)
            positions[q] = positions[q - 1];
    }
    return FS_OK;
}
