// What links and an added matrix do to an operator's elements, for blocks of any size: the operator
// is (I + L)' (elements + scale * added) (I + L). A matrix without values is absent.
#pragma once

#include "sparse/core/matrix.h"

// x += links * x, with room for a copy of x in `work`.
void fs_add_linked(const fs_block_matrix *links, double *work, double *x);

// Adds scale times the diagonal blocks of the added matrix.
void fs_add_diagonal(const fs_block_matrix *added, double scale, double *diagonal);

// Turns diagonal blocks D into a bound on (I + L)' D (I + L), so that links do not widen a
// smoother's spectrum.
fs_status fs_add_linked_diagonal(const fs_block_matrix *links, const fs_block_matrix *transposed,
                                 double *diagonal, fs_error *error);

fs_status fs_link_in_float(fs_pool *pool, const fs_matrix *elements, const fs_block_matrix *added,
                           double scale, const fs_block_matrix *links,
                           const fs_block_matrix *transposed_links, fs_matrix **matrix,
                           fs_error *error);
