// The constraint map u = T v + g. T projects each held node onto its free directions.
#pragma once

#include "solver/model.h"
#include "sparse/block_matrix.h"

// The held nodes of one level.
typedef struct {
    fs_index count;
    const fs_held_node *nodes;
} fs_constraints;

// x = T x
void fs_constrain_vector(fs_constraints constraints, double *x);

// x = T x + g * scale
void fs_prescribe(fs_constraints constraints, double scale, double *x);

// Each node's block of 3 x width numbers is multiplied by T from the left.
void fs_constrain_rows(fs_constraints constraints, int width, double *blocks);

// A = T A T, for the diagonal blocks alone or for a whole matrix.
void fs_constrain_diagonal(fs_constraints constraints, double *blocks);
void fs_constrain_matrix(fs_constraints constraints, fs_block_matrix *matrix);
