// The map from a reference element at one point, for loops that gather an element's nodes once and
// need no gradients.
#pragma once

#include "mesh/element/type.h"

typedef struct {
    fs_vector3 position;
    fs_vector3 tangents[3]; // along the reference coordinates
} fs_point_map;

// The offsets, and the position that comes back, are from node 0.
static inline fs_point_map fs_map_offsets(int node_count, const fs_vector3 offsets[],
                                          const fs_basis *basis)
{
    fs_point_map map = {0};
    for (int a = 1; a < node_count; a++) {
        map.position = fs_add_scaled(map.position, basis->values[a], offsets[a]);
        map.tangents[0] = fs_add_scaled(map.tangents[0], basis->slopes[a].x, offsets[a]);
        map.tangents[1] = fs_add_scaled(map.tangents[1], basis->slopes[a].y, offsets[a]);
        map.tangents[2] = fs_add_scaled(map.tangents[2], basis->slopes[a].z, offsets[a]);
    }
    return map;
}

static inline double fs_jacobian_of(const fs_point_map *map)
{
    return fs_dot(fs_cross(map->tangents[0], map->tangents[1]), map->tangents[2]);
}
