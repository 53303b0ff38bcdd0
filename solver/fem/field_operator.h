// A field's matrix T' (K + added) T as the library's operator, which is never assembled whole
// unless it is to be factored.
#pragma once

#include "solver/fem/field_matrix.h"
#include "solver/fem/term_sets.h"

// The caller fills in the first part, and keeps it at its address.
typedef struct {
    fs_terms terms;
    fs_field_matrix matrix; // of those terms

    // Equations that are too long to eliminate, if any; see solver/fem/conditions.h.
    fs_csr conditions;
    fs_block_matrix penalty_springs, stiff_mpc;

    fs_term_sets sets;
    double penalty_share;
    fs_pool assembly;
} fs_field_operator;

// The result borrows the field's operator.
fs_status fs_make_library_operator(fs_pool *pool, fs_field_operator *a, fs_operator *made,
                                   fs_error *error);
