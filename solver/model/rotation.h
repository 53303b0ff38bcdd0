// Finite rotations.
#pragma once

#include "base/vector3.h"

// A unit quaternion. All zeros stand for no rotation too.
typedef struct {
    double scalar;
    fs_vector3 vector;
} fs_rotation;

// About the vector, by its length in radians.
fs_rotation fs_rotation_by(fs_vector3 vector);

// That vector: of all that give the rotation, the one nearest to a guess.
fs_vector3 fs_rotation_vector(fs_rotation rotation, fs_vector3 guess);

fs_rotation fs_rotation_after(fs_rotation second, fs_rotation first);

static inline fs_rotation fs_inverse_rotation(fs_rotation rotation)
{
    return (fs_rotation){rotation.scalar, fs_scale(-1, rotation.vector)};
}

// R v - v, which keeps its digits however small the rotation is.
static inline fs_vector3 fs_rotation_change(fs_rotation rotation, fs_vector3 v)
{
    const fs_vector3 twice = fs_scale(2, fs_cross(rotation.vector, v));
    return fs_add_scaled(fs_cross(rotation.vector, twice), rotation.scalar, twice);
}

static inline fs_vector3 fs_rotate(fs_rotation rotation, fs_vector3 v)
{
    return fs_add(v, fs_rotation_change(rotation, v));
}

// R B R', for a 3 x 3 block, row by row.
void fs_rotate_block(fs_rotation rotation, const double block[9], double rotated[9]);

// The R that takes some vectors a nearest to others b, from the rows of the sum of b a'.
fs_rotation fs_best_rotation(const fs_vector3 dyads[3]);
