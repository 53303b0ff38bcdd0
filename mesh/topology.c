#include "mesh/topology.h"

#include "mesh/tetrahedron.h"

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

fs_index fs_find_mid_edge_node(const fs_mesh *mesh, fs_index a, fs_index b)
{
    // Edges are numbered by their higher end: find the first of that corner by bisection.
    const fs_index lower = FS_MIN(a, b), higher = FS_MAX(a, b);
    const fs_index edge_count = mesh->node_count - mesh->corner_count;
    fs_index edge = 0;
    for (fs_index end = edge_count; edge < end;) {
        const fs_index half = edge + (end - edge) / 2;
        if (mesh->edge_ends[half][1] < higher)
            edge = half + 1;
        else
            end = half;
    }
    for (; edge < edge_count && mesh->edge_ends[edge][1] == higher; edge++)
        if (mesh->edge_ends[edge][0] == lower)
            return mesh->corner_count + edge;
    return -1;
}
