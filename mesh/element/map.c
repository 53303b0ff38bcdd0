#include "mesh/element/map.h"

#include "mesh/element/tetrahedron.h"

// From the derivatives of the position along the reference coordinates.
static inline fs_element_map invert(fs_vector3 t1, fs_vector3 t2, fs_vector3 t3, double measure)
{
    const double determinant = fs_dot(t1, fs_cross(t2, t3)), inverse = 1 / determinant;
    const fs_vector3 g1 = fs_scale(inverse, fs_cross(t2, t3)),
                     g2 = fs_scale(inverse, fs_cross(t3, t1)),
                     g3 = fs_scale(inverse, fs_cross(t1, t2));
    return (fs_element_map){{fs_scale(-1, fs_add(g1, fs_add(g2, g3))), g1, g2, g3},
                            determinant * measure};
}

static fs_element_map tetrahedron_map(const fs_mesh *mesh, fs_index element, const double point[4])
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

    return invert(fs_subtract(slopes[1], slopes[0]), fs_subtract(slopes[2], slopes[0]),
                  fs_subtract(slopes[3], slopes[0]), 1.0 / 6);
}

fs_element_map fs_element_map_from(const fs_mesh *mesh, fs_index element, const fs_basis *basis)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    fs_vector3 t1 = {0}, t2 = {0}, t3 = {0};
    for (int a = 1; a < type->node_count; a++) {
        const fs_vector3 x = fs_subtract(mesh->positions[nodes[a]], mesh->positions[nodes[0]]);
        t1 = fs_add_scaled(t1, basis->slopes[a].x, x);
        t2 = fs_add_scaled(t2, basis->slopes[a].y, x);
        t3 = fs_add_scaled(t3, basis->slopes[a].z, x);
    }
    return invert(t1, t2, t3, type->measure);
}

fs_element_map fs_element_map_at(const fs_mesh *mesh, fs_index element, const double point[])
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    if (fs_is_tetrahedron(type))
        return tetrahedron_map(mesh, element, point);
    fs_basis basis;
    fs_basis_at(type, point, &basis);
    return fs_element_map_from(mesh, element, &basis);
}
