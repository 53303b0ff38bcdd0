// The map from the reference element onto an element of a mesh.
#pragma once

#include "mesh/mesh.h"

// The map at one point.
typedef struct {
    // 1 to 3 are the gradients in space of the reference coordinates, the rows of the inverse
    // Jacobian. With 0, minus their sum, they are those of a tetrahedron's barycentric coordinates.
    fs_vector3 gradients[4];
    double volume; // det J times the reference volume: the element's own if the map is affine
} fs_element_map;

// An element that is not `curved` has the same map at every point.
fs_element_map fs_element_map_at(const fs_mesh *mesh, fs_index element, const double point[]);

// The same where the basis is at hand.
fs_element_map fs_element_map_from(const fs_mesh *mesh, fs_index element, const fs_basis *basis);

// The gradient in space of a function with this slope along the reference coordinates.
static inline fs_vector3 fs_spatial_gradient(const fs_element_map *map, fs_vector3 slope)
{
    return fs_add_scaled(
        fs_add_scaled(fs_scale(slope.x, map->gradients[1]), slope.y, map->gradients[2]), slope.z,
        map->gradients[3]);
}

// The position at which the element's shape functions have these values.
static inline fs_vector3 fs_element_position(const fs_mesh *mesh, fs_index element,
                                             const double values[])
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_vector3 origin = mesh->positions[nodes[0]];
    fs_vector3 offset = {0};
    for (int a = 1, count = fs_element_type_of(mesh, element)->node_count; a < count; a++)
        offset = fs_add_scaled(offset, values[a], fs_subtract(mesh->positions[nodes[a]], origin));
    return fs_add(origin, offset);
}
