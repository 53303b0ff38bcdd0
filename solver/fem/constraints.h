// The constraint map u = T v + g with T = (I + L) F: F projects each constrained node onto its free
// directions, and the multi-point constraints L make constrained directions follow free ones.
#pragma once

#include "solver/model/step.h"

// The constrained nodes of one level, which define its F.
typedef struct {
    fs_index count;
    const fs_constrained_node *nodes;
} fs_constraints;

// x = F x
void fs_constrain_vector(fs_constraints constraints, double *x);

// x = F x + g
void fs_prescribe(fs_constraints constraints, double *x);

// A node's block of F.
void fs_free_projector(const fs_constrained_node *constrained, double block[9]);
