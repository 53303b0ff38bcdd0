// The constraint map u = T v + g with T = (I + L) F: F projects each held node onto its free
// directions, and the links L make held directions follow free ones.
#pragma once

#include "solver/model.h"

// The held nodes of one level, which define its F.
typedef struct {
    fs_index count;
    const fs_held_node *nodes;
} fs_constraints;

// x = F x
void fs_constrain_vector(fs_constraints constraints, double *x);

// x = F x + g * scale
void fs_prescribe(fs_constraints constraints, double scale, double *x);

// Each node's block of 3 x width numbers is multiplied by F from the left.
void fs_constrain_rows(fs_constraints constraints, int width, double *blocks);

// A = F A
void fs_constrain_matrix_rows(fs_constraints constraints, fs_block_matrix *matrix);

// A = F A F, for the diagonal blocks alone or for a whole matrix.
void fs_constrain_diagonal(fs_constraints constraints, double *blocks);
void fs_constrain_matrix(fs_constraints constraints, fs_block_matrix *matrix);

// B' (stiffness + scale * springs) B with B = (I + L) * basis. It has every diagonal block.
fs_status fs_reduce_stiffness(fs_pool *pool, const fs_model *model, double scale,
                              const fs_block_matrix *stiffness, const fs_block_matrix *basis,
                              fs_block_matrix *reduced, fs_error *error);
