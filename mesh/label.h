// How messages name the places and the counts of a mesh.
#pragma once

#include "mesh/mesh.h"

// Returned by value, so that `fs_node_label(mesh, node).text` can be an argument of a message.
typedef struct {
    char text[128];
} fs_label;

fs_label fs_position_label(fs_vector3 position);                  // "(1, 2, 3)"
fs_label fs_node_label(const fs_mesh *mesh, fs_index node);       // "node 7 at (1, 2, 3)"
fs_label fs_element_label(const fs_mesh *mesh, fs_index element); // "element 7 near (1, 2, 3)"
fs_label fs_count_label(int64_t count, const char *noun);         // "1 node", "1,204 nodes"

static inline fs_location fs_mesh_location(const fs_mesh *mesh)
{
    return (fs_location){.file = mesh->path};
}
