// An outer face as ties see it.
#pragma once

#include "mesh/select.h"

typedef struct {
    fs_face face;
    fs_index part; // faces of one part are never tied to each other
    int corner_count, node_count;
    fs_index nodes[FS_MAX_FACE_NODES];
    bool curved;          // an edge is
    bool is_divided;      // into four cells; a curved one is
    bool meets_obliquely; // it looks at faces that are far from parallel
    bool warped;          // the corners are not in one plane
    fs_vector3 normal;    // of the corners' mean plane; outward, of unit length
    double area;          // between the corners, in that plane
    double reach;         // the widest gap or penetration that is looked for
    double width;         // before any refinement
    double faceting;      // see faceting.h
} fs_tie_face;

// `within` is the reach, or 0 for one that suits the face's size.
fs_tie_face fs_tie_face_of(const fs_mesh *mesh, fs_face face, fs_index part, double within);

static inline int fs_next_corner(int corner_count, int corner)
{
    return corner + 1 < corner_count ? corner + 1 : 0;
}

// How far the node on the edge from a corner to the next is off that edge's middle.
fs_vector3 fs_bulge_after(const fs_mesh *mesh, const fs_tie_face *face, int corner);

// The shape function of that node, from the corners' weights. Ties need it at very many points, and
// without the slopes that the type's own function also gives.
static inline double fs_edge_function(int corner_count, int corner, const double point[])
{
    const int next = fs_next_corner(corner_count, corner);
    const double beyond = corner_count == 4 ? point[fs_next_corner(corner_count, next)] : 0;
    return 4 * point[corner] * (point[next] + beyond);
}
