// The constraint map u = T v + g with T = (I + L) F: F projects each held node onto its free
// directions, and the links L make held directions follow free ones.
#pragma once

#include "solver/model/model.h"

// The held nodes of one level, which define its F.
typedef struct {
    fs_index count;
    const fs_held_node *nodes;
} fs_constraints;

// x = F x
void fs_constrain_vector(fs_constraints constraints, double *x);

// x = F x + g
void fs_prescribe(fs_constraints constraints, double *x);

// A node's block of F.
void fs_free_projector(const fs_held_node *held, double block[9]);
