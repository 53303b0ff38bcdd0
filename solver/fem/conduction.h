// The conduction matrix K as the sum of its elements: K_ab is the integral of k grad N_a . grad
// N_b.
#pragma once

#include "solver/model/thermal_model.h"
#include "sparse/algebra.h"

typedef struct {
    const fs_mesh *mesh;
    double scale; // a power of two: all that follows is of scale * K, whose entries suit float
    fs_pieces elements; // with data as shaders/elements/conducted_heat.glsl reads them
} fs_conduction;

fs_status fs_conduction_create(fs_pool *pool, const fs_thermal_model *model,
                               fs_conduction *conduction, fs_error *error);

void fs_conduction_diagonal(const fs_conduction *conduction, double *diagonal);

// Of the elements that `chosen` marks, or of all if it is NULL. On the corners, each element has
// the barycentric coordinates as its shape functions.
fs_status fs_conduction_assemble(fs_pool *pool, const fs_conduction *conduction, bool on_corners,
                                 const bool *chosen, fs_block_matrix *matrix, fs_error *error);
