// Terms as the library's sets of elements, which can multiply a vector.
#pragma once

#include "solver/fem/term.h"

typedef struct {
    int count;
    fs_elements sets[FS_SOLID_TYPE_COUNT];
} fs_term_sets;

// A block's layout on all of the model's nodes. It lasts as long as the pool.
fs_status fs_lay_out_block(fs_pool *pool, const fs_model *model, fs_element_block block, int width,
                           fs_layout **layout, fs_error *error);

fs_status fs_lay_out_terms(fs_pool *pool, const fs_terms *terms, fs_term_sets *sets,
                           fs_error *error);

// Sets each node's block with itself.
fs_status fs_sum_diagonal_blocks(const fs_terms *terms, const fs_term_sets *sets, double *blocks,
                                 fs_error *error);
