// Finding the faces and edges of a prepared mesh from their corners.
#pragma once

#include "mesh/select.h"

// Which of an element's corners a node is; -1 if none.
static inline int fs_corner_position(const fs_mesh *mesh, fs_index element, fs_index node)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    int position = (nodes[0] == node) + 2 * (nodes[1] == node) + 3 * (nodes[2] == node) +
                   4 * (nodes[3] == node) - 1;
    for (int a = 4, count = fs_element_type_of(mesh, element)->corner_count; a < count; a++)
        position = nodes[a] == node ? a : position;
    return position;
}

// A face's nodes in the order of its fs_element_side. Returns their number: 3 or 6 for a triangle,
// and 4 or 8 for a quadrilateral.
int fs_face_nodes(const fs_mesh *mesh, fs_face face, fs_index nodes[]);

// The same for the corners alone.
int fs_face_corners(const fs_mesh *mesh, fs_face face, fs_index corners[FS_MAX_FACE_CORNERS]);

// The first `limit` faces that have these among their corners, by ascending element. Returns how
// many it found.
int fs_find_faces(const fs_mesh *mesh, const fs_index corners[3], fs_face faces[], int limit);

// An inner face that is not split, as the neighbour has it.
fs_face fs_opposite_face(const fs_mesh *mesh, fs_face face);

// The faces that meet any side of an element. Returns their number: none at the outside, and two
// for the quadrilateral of a split face.
int fs_opposite_faces(const fs_mesh *mesh, fs_face face, fs_face found[2]);

fs_index fs_outer_face_count(const fs_mesh *mesh);

bool fs_has_edge(const fs_mesh *mesh, fs_index a, fs_index b);

// The outer face that meets the given outer face at its edge a-b, found by turning about the edge
// through the solid. Bodies that only touch along the edge stay apart.
fs_face fs_outer_face_across(const fs_mesh *mesh, fs_face face, fs_index a, fs_index b);
