// The constraints u = T v + g folded into one symmetric system whose solution is u itself.
//
// With C = I - T, the equations T'K T u = T'(f - K g) and C u = g concern separate unknowns. So
// (T'K T + s C'C) u = T'(f - K g) + s C'g holds exactly for any s, which is no penalty: it is taken
// about as large as the entries of K.
#pragma once

#include "solver/fem/field_operator.h"

// All three are scaled like the stiffness. The matrix gives the s that its loads take.
fs_status fs_constrained_matrix(fs_pool *pool, const fs_terms *stiffness, fs_block_matrix *matrix,
                                double *s, fs_error *error);
fs_status fs_constrained_load(const fs_field_operator *a, const fs_step *step, double s,
                              double *load, fs_error *error);
