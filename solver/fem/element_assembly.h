// The blocks of a matrix that is otherwise applied element by element.
#pragma once

#include "solver/fem/element_layout.h"

// Adds it, times the factor, to a matrix over all of the model's nodes. That starts zeroed, and
// then gets a block for each two nodes of an element. `is_positive_part` leaves out the negative
// eigenvalues of each element.
fs_status fs_assemble_element_matrix(fs_pool *pool, const fs_model *model,
                                     const fs_element_matrix *elements, double factor,
                                     bool is_positive_part, fs_block_matrix *matrix,
                                     fs_error *error);
