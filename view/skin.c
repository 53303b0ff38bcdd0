#include "mesh/measure.h"
#include "mesh/topology.h"
#include "view/scene.h"

static const double COSINE_OF_CREASE = 0.77; // 40 degrees

// Halfway between two of its corners, where curved faces that join smoothly agree.
static fs_vector3 normal_at_edge(const fs_mesh *mesh, fs_face face, fs_index a, fs_index b)
{
    fs_index nodes[FS_MAX_FACE_CORNERS];
    double point[FS_MAX_CORNERS] = {0};
    for (int k = 0, count = fs_face_corners(mesh, face, nodes); k < count; k++)
        point[k] = nodes[k] == a || nodes[k] == b ? 0.5 : 0;
    return fs_unit(fs_face_normal(mesh, face, point));
}

static uint8_t find_creases(const fs_mesh *mesh, fs_face face)
{
    fs_index nodes[FS_MAX_FACE_CORNERS];
    const int count = fs_face_corners(mesh, face, nodes);
    uint8_t creases = 0;
    for (int k = 0; k < count; k++) {
        const fs_index a = nodes[k], b = nodes[(k + 1) % count];
        const fs_face other = fs_outer_face_across(mesh, face, a, b);
        if (fs_dot(normal_at_edge(mesh, face, a, b), normal_at_edge(mesh, other, a, b)) <
            COSINE_OF_CREASE)
            creases |= (uint8_t)(1 << k);
    }
    return creases;
}

fs_status fs_find_skin(fs_pool *pool, const fs_mesh *mesh, fs_skin *skin, fs_error *error)
{
    fs_index count = 0;
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int side = 0; side < FS_MAX_SIDES; side++)
            count += mesh->neighbours[element][side] < 0;
    *skin = (fs_skin){mesh, 0, FS_NEW(pool, fs_face, count), FS_NEW(pool, uint8_t, count)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int side = 0; side < FS_MAX_SIDES; side++)
            if (mesh->neighbours[element][side] < 0)
                skin->faces[skin->count++] = (fs_face){element, side};
#pragma omp parallel for
    for (fs_index i = 0; i < count; i++)
        skin->creases[i] = find_creases(mesh, skin->faces[i]);
    return FS_OK;
}
