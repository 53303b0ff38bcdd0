// Integrals over the elements, faces and edges of a prepared mesh, curved ones included.
#pragma once

#include "mesh/select.h"

double fs_element_volume(const fs_mesh *mesh, fs_index element);
double fs_mesh_volume(const fs_mesh *mesh);
double fs_face_area(const fs_mesh *mesh, fs_face face);

// The mean of the corners.
fs_vector3 fs_element_centre(const fs_mesh *mesh, fs_index element);

// The integral of each node's shape function over the element: its share of the volume.
void fs_element_node_shares(const fs_mesh *mesh, fs_index element, double volumes[]);

// The same over a face, in the order of FS_FACE_NODES: the share of the area, and the share of the
// area times the outward normal. Returns the number of nodes, 3 or 6.
int fs_face_node_shares(const fs_mesh *mesh, fs_face face, double areas[6], fs_vector3 normals[6]);

// The same over an edge, for its ends and then its middle. Returns the number of nodes, 2 or 3.
int fs_edge_node_shares(const fs_mesh *mesh, fs_edge edge, double lengths[3]);
