// A relation among m nodes, once eliminated, joins each of them to all others wherever its follower
// has stiffness: m^2 blocks, and a follower that no smoother can keep up with. So the solver gets
// the longest relations as conditions instead. The model's own constraint matrix still gives the
// prescribed displacements and the reactions.
#pragma once

#include "solver/model/step.h"

// coefficient . u[node]
typedef struct {
    fs_index node;
    fs_vector3 coefficient;
} fs_equation_term;

// A sum of terms that comes from a relation.
typedef struct {
    const struct fs_relation *relation;
    fs_index count;
    fs_equation_term *terms;
} fs_sum;

// Sums of terms that must vanish. They name only directions that are free without them, and each
// begins with its follower.
typedef struct {
    fs_index count;
    fs_sum *sums;

    // The model's constraints without those conditions.
    fs_index constrained_count;
    fs_constrained_node *constrained;
    fs_block_matrix mpc;
    fs_block_matrix stiff_mpc; // less the long rows that no stiffness depends on
} fs_long_relations;
