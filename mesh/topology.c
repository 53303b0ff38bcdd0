#include "mesh/topology.h"

#include "mesh/element/tetrahedron.h"

int fs_face_nodes(const fs_mesh *mesh, fs_face face, fs_index nodes[6])
{
    const fs_index *element_nodes = fs_element_nodes(mesh, face.element);
    const int count = mesh->nodes_per_element == 4 ? 3 : 6;
    for (int a = 0; a < count; a++)
        nodes[a] = element_nodes[FS_FACE_NODES[face.side][a]];
    return count;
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
        const fs_index element = stars->items[k];
        const int a = fs_corner_position(mesh, element, corners[0]);
        const int b = fs_corner_position(mesh, element, corners[1]);
        const int c = fs_corner_position(mesh, element, corners[2]);
        if ((a | b | c) >= 0)
            faces[count++] = (fs_face){element, 6 - a - b - c};
    }
    return count;
}

fs_index fs_outer_face_count(const fs_mesh *mesh)
{
    fs_index count = 0;
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int side = 0; side < 4; side++)
            count += mesh->neighbours[element][side] < 0;
    return count;
}

bool fs_has_edge(const fs_mesh *mesh, fs_index a, fs_index b)
{
    if (a < 0 || b < 0 || a >= mesh->corner_count || b >= mesh->corner_count || a == b)
        return false;
    for (fs_index k = mesh->corner_elements.start[a]; k < mesh->corner_elements.start[a + 1]; k++)
        if (fs_corner_position(mesh, mesh->corner_elements.items[k], b) >= 0)
            return true;
    return false;
}

fs_face fs_outer_face_across(const fs_mesh *mesh, fs_face face, fs_index a, fs_index b)
{
    for (;;) {
        // The element's other face at the edge lies opposite the third corner of this one.
        face.side = 6 - face.side - fs_corner_position(mesh, face.element, a) -
                    fs_corner_position(mesh, face.element, b);
        const fs_index next = mesh->neighbours[face.element][face.side];
        if (next < 0)
            return face;
        int side = 0;
        while (mesh->neighbours[next][side] != face.element)
            side++;
        face = (fs_face){next, side};
    }
}
