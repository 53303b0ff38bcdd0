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
        const int end = fs_corner_position(mesh, element, ends[1]);
        if (!fs_is_quadratic(type) && end >= 0 &&
            fs_edge_between(type, fs_corner_position(mesh, element, ends[0]), end) >= 0)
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

static bool is_unpaired(const fs_mesh *mesh, fs_face face)
{
    return mesh->neighbours[face.element][face.side] < 0 || fs_is_split(mesh, face);
}

// The face that has three of this one's corners, from `first` on, unless there are none or several.
static bool find_partner(const fs_mesh *mesh, fs_face face, int first, fs_face *partner)
{
    fs_index corners[FS_MAX_FACE_CORNERS], own[3];
    const int count = fs_face_corners(mesh, face, corners);
    for (int a = 0; a < 3; a++)
        own[a] = corners[(first + a) % count];
    fs_face faces[3];
    if (fs_find_faces(mesh, own, faces, 3) != 2)
        return false;
    *partner = faces[faces[0].element == face.element];
    return true;
}

// Seen from the other side, a triangle winds the other way.
static bool find_triangle(const fs_mesh *mesh, fs_face quadrilateral, int first, fs_face *triangle)
{
    fs_index own[FS_MAX_FACE_CORNERS], other[FS_MAX_FACE_CORNERS];
    if (!find_partner(mesh, quadrilateral, first, triangle) ||
        fs_face_corners(mesh, *triangle, other) != 3)
        return false;
    fs_face_corners(mesh, quadrilateral, own);
    for (int a = 0; a < 3; a++)
        if (other[a] == own[(first + 1) % 4] && other[(a + 1) % 3] == own[first])
            return true;
    return false;
}

static bool find_halves(const fs_mesh *mesh, fs_face face, fs_face triangles[2])
{
    if (fs_side_of(mesh, face)->corner_count < FS_MAX_FACE_CORNERS)
        return false;
    for (int diagonal = 0; diagonal < 2; diagonal++)
        if (find_triangle(mesh, face, diagonal, &triangles[0]) &&
            find_triangle(mesh, face, diagonal + 2, &triangles[1]))
            return true;
    return false;
}

fs_status fs_find_split_faces(fs_pool *pool, const fs_mesh *mesh, fs_split_faces *found,
                              fs_error *error)
{
    FS_GROWING(fs_split_face) list = {0};
    const bool has_both = has_faces_with(mesh, 3) && has_faces_with(mesh, 4);
    for (fs_index element = 0; has_both && element < mesh->element_count; element++)
        for (int side = 0; side < fs_element_type_of(mesh, element)->side_count; side++) {
            fs_split_face split = {{element, side}};
            if (is_unpaired(mesh, split.quadrilateral) &&
                find_halves(mesh, split.quadrilateral, split.triangles))
                FS_APPEND(pool, error, list, split);
        }
    *found = (fs_split_faces){(fs_index)list.count, list.items};
    return FS_OK;
}

fs_split_face fs_split_face_at(const fs_mesh *mesh, fs_face face)
{
    fs_split_face split = {face};
    if (fs_side_of(mesh, face)->corner_count == 3)
        find_partner(mesh, face, 0, &split.quadrilateral);
    find_halves(mesh, split.quadrilateral, split.triangles);
    return split;
}
