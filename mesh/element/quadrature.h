// Symmetric rules that are exact to degree 5. Each function gives point q in barycentric
// coordinates and returns its weight; the weights sum to 1.
#pragma once

#include "mesh/element/tetrahedron.h"

enum { FS_FACE_RULE_POINTS = 7, FS_VOLUME_RULE_POINTS = 14 };

// Radon's rule on a triangle.
static inline double fs_face_rule(int q, double point[3])
{
    const double root = q < 3 ? sqrt(15) : -sqrt(15);
    const double c = q < 6 ? (6 + root) / 21 : 1.0 / 3;
    point[0] = point[1] = point[2] = c;
    point[q % 3] = 1 - 2 * c;
    return q < 6 ? (155 + root) / 1200 : 9.0 / 40;
}

// Two points for each corner of a tetrahedron, and one for each edge.
static inline double fs_volume_rule(int q, double point[4])
{
    static const double COORDINATES[3] = {0.31088591926330061, 0.092735250310891226,
                                          0.045503704125649649};
    static const double WEIGHTS[3] = {0.11268792571801585, 0.073493043116361950,
                                      0.042546020777081466};
    const int orbit = FS_MIN(q / 4, 2);
    const double c = COORDINATES[orbit];
    point[0] = point[1] = point[2] = point[3] = c;
    if (orbit < 2)
        point[q % 4] = 1 - 3 * c;
    else
        point[FS_EDGE_CORNERS[q - 8][0]] = point[FS_EDGE_CORNERS[q - 8][1]] = 0.5 - c;
    return WEIGHTS[orbit];
}

// The shape function of a face's node, in the order of FS_FACE_NODES.
static inline double fs_face_shape_value(int node_count, int node, const double point[3])
{
    if (node >= 3)
        return 4 * point[node - 3] * point[(node + 1) % 3];
    return node_count == 3 ? point[node] : point[node] * (2 * point[node] - 1);
}
