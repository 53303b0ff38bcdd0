// Meshes made in memory. Release each one's pool when done.
#pragma once

#include "mesh/mesh.h"

// A box from the origin to `size`, with six tetrahedra in each cell.
typedef struct {
    int cells[3];
    fs_vector3 size;
    double distortion; // inner nodes move by up to this share of a cell on each axis; at most 0.2
    uint64_t seed;
} box_shape;

// As a reader leaves it: 4-node elements, ids from 1 with x running fastest, the volume group
// "body", and the groups of triangles "xmin", "xmax", "ymin", "ymax", "zmin" and "zmax".
void make_raw_box(fs_mesh *mesh, box_shape shape);

// The same after fs_mesh_prepare, of order 1 or 2.
void make_box(fs_mesh *mesh, box_shape shape, int order);

// A prepared mesh of order 2 whose nodes, mid-edge ones too, are those of the box moved by `map`.
void make_curved_box(fs_mesh *mesh, box_shape shape, fs_vector3 (*map)(fs_vector3));

// fs_mesh_prepare, which must succeed.
void prepare_mesh(fs_mesh *mesh, int order);
