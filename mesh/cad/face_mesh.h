// A mesh of a CAD file's faces in 6-node triangles, as Gmsh saves it in binary MSH 2.2.
#pragma once

#include "base/platform.h"
#include "base/vector3.h"

#include <stdint.h>

// Statements after which Gmsh saves in that format.
#define FS_FACE_MESH_FORMAT "Mesh.MshFileVersion = 2.2;\nMesh.Format = 1;\nMesh.Binary = 1;\n"

typedef struct __attribute__((packed)) {
    int32_t number;
    double x, y, z;
} fs_node_record;

// Gmsh gives each element a header of its own.
typedef struct __attribute__((packed)) {
    int32_t type, count, tag_count, number, group, cad_face, nodes[6];
} fs_triangle_record;

typedef struct {
    const fs_node_record *nodes;
    const fs_triangle_record *triangles;
    size_t triangle_count;
} fs_face_mesh;

// It points into the file, and is empty unless that is whole.
fs_face_mesh fs_read_face_mesh(const fs_file *file);

static inline fs_vector3 fs_triangle_node(const fs_face_mesh *mesh, size_t triangle, int place)
{
    const fs_node_record *node = &mesh->nodes[mesh->triangles[triangle].nodes[place] - 1];
    return (fs_vector3){node->x, node->y, node->z};
}
