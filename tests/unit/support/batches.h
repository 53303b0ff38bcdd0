// One batch of elements that share no nodes. All memory comes from test_pool.
#pragma once

#include "solver/fem/term.h"
#include "tests/unit/support/matrices.h"

enum { AFFINE, WARPED, CURVED, SHAPE_COUNT };

// Element e has material e % count + first, and every second one has the given shape.
fs_model *make_element_batch(const fs_element_type *type, int shape, fs_material materials[],
                             int material_count, int first, int count);

// Without the scale. A NULL kernel stands for the one in float.
double *apply_kernel(const fs_terms *terms, fs_double_kernel *kernel, const double *x);
