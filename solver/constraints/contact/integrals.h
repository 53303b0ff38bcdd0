// The mortar integrals of contact over what two faces have in common.
//
// The pressure is linear between neighbouring nodes of the dependent face, mid-edge nodes included.
// So no node's function P is negative: a mean of the gap that P weighs lies within the true gaps,
// and a positive pressure at the nodes is positive everywhere.
#pragma once

#include "solver/constraints/contact/true_surface.h"
#include "solver/constraints/mortar/segments.h"

// The integrals of P times: a shape function N; N times the normal; and the gradient of N, as far
// as that face gives the normal.
typedef struct {
    double weight;
    fs_vector3 along_normal, tilt;
} fs_node_integrals;

// Those of one node of the dependent face.
typedef struct {
    double area, gap;
    fs_vector3 normal;
    fs_node_integrals nodes[2][FS_MAX_FACE_NODES]; // of the dependent face, and of the master
} fs_gap_integrals;

typedef struct {
    fs_gap_integrals of_nodes[FS_MAX_FACE_NODES];
    fs_curvature curvature; // of the surface that gives the normal, as its own side sees it
    bool conforms;          // the two surfaces are parallel
    // Where they are not, and are close: the least gap, which a mean hides. Otherwise infinite.
    double least_gap;
    int nearest_node; // of the dependent face
    bool is_at_edge;  // the surfaces are not tangent there
} fs_overlap_integrals;

// The share of a face's area that belongs to a node.
double fs_pressure_share(const fs_tie_face *face, int place);

// The overlap is one on the deformed mesh. Without a master it is that of a face with itself, at
// rest, and the ground has that shape. The integrals start zeroed.
void fs_integrate_overlap(const fs_mesh *mesh, const fs_mesh *deformed, const fs_overlap *overlap,
                          const fs_contact_face *dependent, const fs_contact_face *master,
                          fs_overlap_integrals *integrals);
