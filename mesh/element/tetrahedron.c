#include "mesh/element/tetrahedron.h"

fs_element_map fs_element_map_at(const fs_mesh *mesh, fs_index element, const double point[4])
{
    // Differences from corner 0 keep the digits of a part that lies far from the origin.
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_vector3 origin = mesh->positions[nodes[0]];
    fs_vector3 corners[4] = {{0}}, slopes[4] = {{0}}; // slopes: dx/dL
    for (int a = 1; a < 4; a++)
        slopes[a] = corners[a] = fs_subtract(mesh->positions[nodes[a]], origin);

    // x = sum of La xa + sum of 4 La Lb bulge(ab)
    for (int edge = 0; edge < 6 && mesh->curved[element]; edge++) {
        const int a = FS_EDGE_CORNERS[edge][0], b = FS_EDGE_CORNERS[edge][1];
        const fs_vector3 bulge =
            fs_add_scaled(fs_subtract(mesh->positions[nodes[4 + edge]], origin), -0.5,
                          fs_add(corners[a], corners[b]));
        slopes[a] = fs_add_scaled(slopes[a], 4 * point[b], bulge);
        slopes[b] = fs_add_scaled(slopes[b], 4 * point[a], bulge);
    }

    const fs_vector3 t1 = fs_subtract(slopes[1], slopes[0]), t2 = fs_subtract(slopes[2], slopes[0]),
                     t3 = fs_subtract(slopes[3], slopes[0]);
    const double determinant = fs_dot(t1, fs_cross(t2, t3)), inverse = 1 / determinant;
    const fs_vector3 g1 = fs_scale(inverse, fs_cross(t2, t3)),
                     g2 = fs_scale(inverse, fs_cross(t3, t1)),
                     g3 = fs_scale(inverse, fs_cross(t1, t2));
    return (fs_element_map){{fs_scale(-1, fs_add(g1, fs_add(g2, g3))), g1, g2, g3},
                            determinant / 6};
}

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
