// The matrix T' (K + added) T of a field, where K is a sum of terms. It is scaled like them.
#pragma once

#include "solver/fem/constraint_map.h"
#include "solver/fem/term.h"

// On a cluster the terms are one rank's share, and the last rank has the added matrix: a node goes
// to the first rank that has it, so that draws none away from its elements.
typedef struct {
    const fs_terms *terms;
    fs_constraint_map constraints;
    fs_block_matrix added; // springs or films; it has no values if there are none
    bool omits_added;      // another rank has it
} fs_field_matrix;

// Whether it is just F K F, on the mesh's own nodes.
static inline bool fs_is_plain(const fs_field_matrix *a)
{
    return !a->constraints.mpc.values && !a->added.values &&
           a->terms->step->model->reference_count == 0;
}

// B' (the chosen elements + added) B with B = (I + L) * basis. It has every diagonal block.
fs_status fs_assemble_in_basis(fs_pool *pool, const fs_field_matrix *a, const bool *chosen,
                               const fs_block_matrix *basis, fs_block_matrix *reduced,
                               fs_error *error);

fs_status fs_assemble_constrained(fs_pool *pool, const fs_field_matrix *a, fs_block_matrix *matrix,
                                  fs_error *error);
