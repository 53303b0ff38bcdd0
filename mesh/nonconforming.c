#include "mesh/nonconforming.h"

#include "mesh/read/growing.h"
#include "mesh/topology.h"

bool fs_mixes_orders(const fs_mesh *mesh)
{
    for (int b = 1; b < mesh->block_count; b++)
        if (fs_is_quadratic(mesh->blocks[b].type) != fs_is_quadratic(mesh->blocks[0].type))
            return true;
    return false;
}

bool fs_is_hanging_node(const fs_mesh *mesh, fs_index node)
{
    if (node < mesh->corner_count || !fs_mixes_orders(mesh))
        return false;
    const fs_index *ends = mesh->edge_ends[node - mesh->corner_count];
    const fs_lists *around = &mesh->corner_elements;
    for (fs_index k = around->start[ends[0]]; k < around->start[ends[0] + 1]; k++) {
        const fs_index element = around->items[k];
        const fs_element_type *type = fs_element_type_of(mesh, element);
        if (!fs_is_quadratic(type) &&
            fs_edge_between(type, fs_corner_position(mesh, element, ends[0]),
                            fs_corner_position(mesh, element, ends[1])) >= 0)
            return true;
    }
    return false;
}

static bool has_faces_with(const fs_mesh *mesh, int corner_count)
{
    for (int b = 0; b < mesh->block_count; b++)
        for (int side = 0; side < mesh->blocks[b].type->side_count; side++)
            if (mesh->blocks[b].type->sides[side].corner_count == corner_count)
                return true;
    return false;
}

// The triangle without a neighbour that has three corners of a quadrilateral, from `first` on.
static bool find_triangle(const fs_mesh *mesh, const fs_index corners[FS_MAX_FACE_CORNERS],
                          int first, fs_face *triangle)
{
    const fs_index own[3] = {corners[first], corners[(first + 1) % 4], corners[(first + 2) % 4]};
    fs_face faces[2];
    for (int i = fs_find_faces(mesh, own, faces, 2); i-- > 0;) {
        *triangle = faces[i];
        if (fs_side_of(mesh, faces[i])->corner_count == 3 &&
            mesh->neighbours[faces[i].element][faces[i].side] < 0)
            return true;
    }
    return false;
}

static bool is_split(const fs_mesh *mesh, fs_face face, fs_face triangles[2])
{
    fs_index corners[FS_MAX_FACE_CORNERS];
    if (fs_face_corners(mesh, face, corners) < FS_MAX_FACE_CORNERS)
        return false;
    for (int diagonal = 0; diagonal < 2; diagonal++)
        if (find_triangle(mesh, corners, diagonal, &triangles[0]) &&
            find_triangle(mesh, corners, diagonal + 2, &triangles[1]))
            return true;
    return false;
}

fs_status fs_find_split_faces(fs_pool *pool, const fs_mesh *mesh, fs_split_faces *found,
                              fs_error *error)
{
    FS_GROWING(fs_split_face) list = {0};
    const bool has_both = has_faces_with(mesh, 3) && has_faces_with(mesh, 4);
    for (fs_index element = 0; has_both && element < mesh->element_count; element++)
        for (int side = 0; side < FS_MAX_SIDES; side++) {
            fs_split_face split = {{element, side}};
            if (mesh->neighbours[element][side] < 0 &&
                is_split(mesh, split.quadrilateral, split.triangles))
                FS_APPEND(pool, error, list, split);
        }
    *found = (fs_split_faces){(fs_index)list.count, list.items};
    return FS_OK;
}

bool fs_find_split_face_at(const fs_mesh *mesh, fs_face face, fs_split_face *split)
{
    if (!has_faces_with(mesh, 4) || !has_faces_with(mesh, 3))
        return false;
    fs_index corners[FS_MAX_FACE_CORNERS];
    fs_face faces[2];
    fs_face_corners(mesh, face, corners);
    for (int i = fs_find_faces(mesh, corners, faces, 2); i-- > 0;) {
        split->quadrilateral = faces[i];
        if (mesh->neighbours[faces[i].element][faces[i].side] < 0 &&
            is_split(mesh, faces[i], split->triangles))
            return true;
    }
    return false;
}
