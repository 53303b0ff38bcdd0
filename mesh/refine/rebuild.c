#include "mesh/refine/rebuild.h"

#include "mesh/measure.h"
#include "mesh/topology.h"

static fs_surface_patch patch_of(const fs_mesh *mesh, fs_face face)
{
    fs_index corners[FS_MAX_FACE_CORNERS];
    fs_face_corners(mesh, face, corners);
    fs_surface_patch patch = {
        {mesh->node_ids[corners[0]], mesh->node_ids[corners[1]], mesh->node_ids[corners[2]]}};
    fs_vector3 tangents[2];
    for (int k = 0; k <= FS_PATCH_DEGREE; k++)
        for (int j = 0; j + k <= FS_PATCH_DEGREE; j++) {
            const double point[FS_MAX_FACE_CORNERS] = {1 - (j + k) / 4.0, j / 4.0, k / 4.0};
            patch.points[fs_patch_point(j, k)] =
                fs_add(mesh->positions[corners[0]], fs_face_map_at(mesh, face, point, tangents));
        }
    return patch;
}

fs_status fs_rebuild_surface(fs_pool *pool, const fs_mesh *mesh, const fs_surface_patch **patches,
                             fs_index *count, fs_error *error)
{
    fs_surface_patch *made = FS_NEW(pool, fs_surface_patch, fs_outer_face_count(mesh));
    FS_CHECK_MEMORY(pool, error);
    *patches = made;
    *count = 0;
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int side = 0; side < 4; side++)
            if (mesh->neighbours[element][side] < 0)
                made[(*count)++] = patch_of(mesh, (fs_face){element, side});
    return FS_OK;
}
