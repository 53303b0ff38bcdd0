// The reference tetrahedron with 4 or 10 nodes, and its map onto an element.
//
// A point is given by barycentric coordinates L0..L3. Nodes 0-3 are the corners, right-handed;
// nodes 4-9 lie on the edges in VTK's order.
#pragma once

#include "mesh/element/map.h"

enum { FS_MAX_ELEMENT_NODES = 10, FS_GAUSS_POINTS = 4 };

static const int FS_EDGE_CORNERS[6][2] = {{0, 1}, {1, 2}, {0, 2}, {0, 3}, {1, 3}, {2, 3}};

// Face f lies opposite corner f. Its corners run anticlockwise seen from outside; then follow the
// nodes between its corners 0-1, 1-2 and 2-0.
static const int FS_FACE_NODES[4][6] = {
    {1, 2, 3, 5, 9, 8}, {0, 3, 2, 7, 9, 6}, {0, 1, 3, 4, 8, 7}, {0, 2, 1, 6, 5, 4}};

// The four-point Gauss rule, exact to degree 2. Point q lies nearest corner q; each weighs 1/4.
#define FS_GAUSS_NEAR 0.58541019662496845
#define FS_GAUSS_FAR 0.13819660112501052
static const double FS_GAUSS_COORDINATES[FS_GAUSS_POINTS][4] = {
    {FS_GAUSS_NEAR, FS_GAUSS_FAR, FS_GAUSS_FAR, FS_GAUSS_FAR},
    {FS_GAUSS_FAR, FS_GAUSS_NEAR, FS_GAUSS_FAR, FS_GAUSS_FAR},
    {FS_GAUSS_FAR, FS_GAUSS_FAR, FS_GAUSS_NEAR, FS_GAUSS_FAR},
    {FS_GAUSS_FAR, FS_GAUSS_FAR, FS_GAUSS_FAR, FS_GAUSS_NEAR}};

static inline fs_vector3 fs_shape_gradient(int node_count, int node, const double point[4],
                                           const fs_element_map *map)
{
    if (node < 4)
        return fs_scale(node_count == 4 ? 1 : 4 * point[node] - 1, map->gradients[node]);
    const int a = FS_EDGE_CORNERS[node - 4][0], b = FS_EDGE_CORNERS[node - 4][1];
    return fs_add_scaled(fs_scale(4 * point[b], map->gradients[a]), 4 * point[a],
                         map->gradients[b]);
}

void fs_shape_values(int node_count, const double point[4], double values[]);
void fs_shape_gradients(int node_count, const double point[4], const fs_element_map *map,
                        fs_vector3 gradients[]);
