#include "mesh/topology.h"

#include "mesh/nonconforming.h"

int fs_face_nodes(const fs_mesh *mesh, fs_face face, fs_index nodes[])
{
    const fs_index *element_nodes = fs_element_nodes(mesh, face.element);
    const fs_element_side *side = fs_side_of(mesh, face);
    for (int a = 0; a < side->node_count; a++)
        nodes[a] = element_nodes[side->nodes[a]];
    return side->node_count;
}

int fs_face_corners(const fs_mesh *mesh, fs_face face, fs_index corners[FS_MAX_FACE_CORNERS])
{
    const fs_element_side *side = fs_side_of(mesh, face);
    for (int a = 0; a < side->corner_count; a++)
        corners[a] = fs_element_nodes(mesh, face.element)[side->nodes[a]];
    return side->corner_count;
}

// The first side but `other` that has all corners of a set of bits; or -1.
static int side_with(const fs_element_type *type, unsigned corners, int other)
{
    for (int side = 0; side < type->side_count; side++)
        if (side != other && (type->sides[side].corner_bits & corners) == corners)
            return side;
    return -1;
}

// The side of an element that has three corners of the mesh; or -1.
static int side_at(const fs_mesh *mesh, fs_index element, const fs_index corners[3])
{
    const int a = fs_corner_position(mesh, element, corners[0]);
    const int b = fs_corner_position(mesh, element, corners[1]);
    const int c = fs_corner_position(mesh, element, corners[2]);
    return (a | b | c) < 0
               ? -1
               : side_with(fs_element_type_of(mesh, element), 1U << a | 1U << b | 1U << c, -1);
}

int fs_find_faces(const fs_mesh *mesh, const fs_index corners[3], fs_face faces[], int limit)
{
    const fs_lists *stars = &mesh->corner_elements;
    fs_index pivot = corners[0]; // the corner with the fewest elements
    for (int a = 0; a < 3; a++) {
        const fs_index corner = corners[a];
        if (corner < 0 || corner >= mesh->corner_count || corner == corners[(a + 1) % 3])
            return 0;
        if (stars->start[corner + 1] - stars->start[corner] <
            stars->start[pivot + 1] - stars->start[pivot])
            pivot = corner;
    }
    int count = 0;
    for (fs_index k = stars->start[pivot]; k < stars->start[pivot + 1] && count < limit; k++) {
        const fs_face face = {stars->items[k], side_at(mesh, stars->items[k], corners)};
        if (face.side >= 0)
            faces[count++] = face;
    }
    return count;
}

fs_face fs_opposite_face(const fs_mesh *mesh, fs_face face)
{
    fs_index nodes[FS_MAX_FACE_NODES] = {0};
    fs_face_nodes(mesh, face, nodes);
    const fs_index next = mesh->neighbours[face.element][face.side];
    return (fs_face){next, side_at(mesh, next, nodes)};
}

int fs_opposite_faces(const fs_mesh *mesh, fs_face face, fs_face found[2])
{
    if (mesh->neighbours[face.element][face.side] < 0)
        return 0;
    if (!fs_is_split(mesh, face)) {
        found[0] = fs_opposite_face(mesh, face);
        return 1;
    }
    const fs_split_face split = fs_split_face_at(mesh, face);
    if (split.quadrilateral.element != face.element) {
        found[0] = split.quadrilateral;
        return 1;
    }
    found[0] = split.triangles[0];
    found[1] = split.triangles[1];
    return 2;
}

fs_index fs_outer_face_count(const fs_mesh *mesh)
{
    fs_index count = 0;
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int side = 0; side < FS_MAX_SIDES; side++)
            count += mesh->neighbours[element][side] < 0;
    return count;
}

bool fs_has_edge(const fs_mesh *mesh, fs_index a, fs_index b)
{
    if (a < 0 || b < 0 || a >= mesh->corner_count || b >= mesh->corner_count || a == b)
        return false;
    for (fs_index k = mesh->corner_elements.start[a]; k < mesh->corner_elements.start[a + 1]; k++) {
        const fs_index element = mesh->corner_elements.items[k];
        const int end = fs_corner_position(mesh, element, b);
        if (end >= 0 && fs_edge_between(fs_element_type_of(mesh, element),
                                        fs_corner_position(mesh, element, a), end) >= 0)
            return true;
    }
    return false;
}

static bool has_corner(const fs_mesh *mesh, fs_face face, fs_index node)
{
    const int position = fs_corner_position(mesh, face.element, node);
    return position >= 0 && fs_side_of(mesh, face)->corner_bits >> position & 1;
}

// The other face that has the edge a-b. The diagonal leads from one triangle to the other.
static fs_face across_split_face(const fs_mesh *mesh, fs_face face, fs_index a, fs_index b)
{
    const fs_split_face split = fs_split_face_at(mesh, face);
    for (int i = 0; i < 2; i++)
        if (fs_face_key(split.triangles[i]) != fs_face_key(face) &&
            has_corner(mesh, split.triangles[i], a) && has_corner(mesh, split.triangles[i], b))
            return split.triangles[i];
    return split.quadrilateral;
}

fs_face fs_outer_face_across(const fs_mesh *mesh, fs_face face, fs_index a, fs_index b)
{
    for (;;) {
        const unsigned ends = 1U << fs_corner_position(mesh, face.element, a) |
                              1U << fs_corner_position(mesh, face.element, b);
        face.side = side_with(fs_element_type_of(mesh, face.element), ends, face.side);
        if (mesh->neighbours[face.element][face.side] < 0)
            return face;
        face = fs_is_split(mesh, face) ? across_split_face(mesh, face, a, b)
                                       : fs_opposite_face(mesh, face);
    }
}
