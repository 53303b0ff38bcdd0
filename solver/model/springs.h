// Spring elements: at a node, spread over a face, or between two nodes.
#pragma once

#include "mesh/read/growing.h"
#include "solver/model/step.h"

// Between its nodes a and b, with normals n and projections P = I - n n', it has the stiffness
// overlaps[a][b] (diagonal(along_axes) + normal n_a n_b' + tangential P_a P_b).
typedef struct fs_spring {
    int support, node_count;
    fs_index nodes[FS_MAX_FACE_NODES];
    fs_vector3 normals[FS_MAX_FACE_NODES];
    double overlaps[FS_MAX_FACE_NODES][FS_MAX_FACE_NODES]; // on a face, the integral of the product
                                                           // of two shape functions
    fs_vector3 along_axes;
    double normal, tangential;
    bool joins_nodes;                  // to each other, and not to the ground
    bool is_axial;                     // it acts along the line between its two nodes
    double offsets[FS_MAX_FACE_NODES]; // what large displacement adds to each node's n . u
} fs_spring;

typedef FS_GROWING(fs_spring) fs_spring_list;

// The force that it takes from node a when node b moves.
fs_vector3 fs_spring_force(const fs_spring *spring, int a, int b, fs_vector3 displacement);

// The same when all its nodes move; `displacements` are those of the whole model.
fs_vector3 fs_spring_force_at(const fs_spring *spring, int a, const fs_vector3 displacements[]);

// The part of that which its offsets cause.
fs_vector3 fs_offset_force(const fs_spring *spring, int a);

// Whether elements or the model's springs act on the node.
bool fs_has_stiffness(const fs_step *step, fs_index node);

// Of the model's springs, when the node alone moves along a unit vector.
double fs_spring_stiffness_along(const fs_step *step, fs_index node, fs_vector3 direction);
