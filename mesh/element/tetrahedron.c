#include "mesh/element/tetrahedron.h"

void fs_shape_values(int node_count, const double point[4], double values[])
{
    for (int a = 0; a < 4; a++)
        values[a] = node_count == 4 ? point[a] : point[a] * (2 * point[a] - 1);
    for (int edge = 0; edge < node_count - 4; edge++)
        values[4 + edge] = 4 * point[FS_EDGE_CORNERS[edge][0]] * point[FS_EDGE_CORNERS[edge][1]];
}

void fs_shape_gradients(int node_count, const double point[4], const fs_element_map *map,
                        fs_vector3 gradients[])
{
    for (int node = 0; node < node_count; node++)
        gradients[node] = fs_shape_gradient(node_count, node, point, map);
}
