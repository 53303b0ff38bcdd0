// Sums of terms as assembled matrices, in double.
#pragma once

#include "solver/fem/interpolation.h"

// Both take the elements that `chosen` marks, or all if it is NULL. A row without elements is
// empty.

// scale * K, over all of the model's nodes.
fs_status fs_assemble(fs_pool *pool, const fs_terms *terms, const bool *chosen,
                      fs_block_matrix *matrix, fs_error *error);

// P' (scale * K) P. Where an element's own modes, such as incompatible ones, matter little to the
// coarse functions, it leaves them out, and is then a little stiffer than that.
fs_status fs_assemble_coarsely(fs_pool *pool, const fs_terms *terms, const fs_interpolation *p,
                               const bool *chosen, fs_block_matrix *matrix, fs_error *error);
