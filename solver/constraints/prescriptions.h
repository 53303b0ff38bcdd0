// Gathers what the supports prescribe into orthonormal directions at each node.
#pragma once

#include "mesh/read/growing.h"
#include "solver/constraints/curved_supports.h"
#include "solver/model/description.h"

// direction . u[node] = value
typedef struct {
    fs_index node;
    fs_vector3 direction; // of unit length
    double value;
    double doubt; // the angle by which a direction that comes from the mesh may be off
    const fs_curvature *curvature; // of the surface that the node slides on; NULL for a plane
    fs_vector3 radius; // with a curvature of zero: the direction is around an axis, this far away
} fs_prescription;

typedef struct {
    fs_constrained_node constrained;
    double doubt;                // the largest of its prescriptions'
    fs_index curved_supports[3]; // of each direction in the list, from 1; or 0
} fs_prescribed_node;

typedef struct {
    fs_pool *pool;
    const fs_description *description;
    fs_step *step;
    fs_index *numbers; // of each node in the list, from 1; 0 if it is free
    FS_GROWING(fs_prescribed_node) nodes;
    fs_curved_support_list curved_supports;
} fs_prescriptions;

// A direction that is constrained already must have the same value, and counts for the earlier
// support.
fs_status fs_prescribe_at(fs_prescriptions *prescribed, int support, fs_prescription given,
                          fs_error *error);

// Sets step->constrained and step->curved_supports.
fs_status fs_list_constrained_nodes(const fs_prescriptions *prescribed, fs_error *error);
