// Symmetric 3 x 3 matrices, kept as their rows.
#pragma once

#include "base/vector3.h"

static inline fs_vector3 fs_rows_times(const fs_vector3 rows[3], fs_vector3 v)
{
    return (fs_vector3){fs_dot(rows[0], v), fs_dot(rows[1], v), fs_dot(rows[2], v)};
}

// rows += factor * a b'
static inline void fs_add_dyad(fs_vector3 rows[3], double factor, fs_vector3 a, fs_vector3 b)
{
    for (int i = 0; i < 3; i++)
        rows[i] = fs_add_scaled(rows[i], factor * fs_component(a, i), b);
}

// The pseudo-inverse of a positive semi-definite matrix, and the projection on its null space:
// the directions whose eigenvalue is at most `negligible`.
void fs_pseudo_inverse(const fs_vector3 rows[3], double negligible, fs_vector3 inverse[3],
                       fs_vector3 null_space[3]);

// Of the least eigenvalue, and of unit length.
fs_vector3 fs_least_eigenvector(const fs_vector3 rows[3]);
