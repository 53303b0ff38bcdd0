// Vectors in space.
#pragma once

#include <math.h>

typedef struct {
    double x, y, z;
} fs_vector3;

// The same three numbers, for loops over the axes.
static inline double fs_component(fs_vector3 a, int axis)
{
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

static inline fs_vector3 fs_axis(int axis)
{
    return (fs_vector3){axis == 0, axis == 1, axis == 2};
}

static inline fs_vector3 fs_add(fs_vector3 a, fs_vector3 b)
{
    return (fs_vector3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline fs_vector3 fs_subtract(fs_vector3 a, fs_vector3 b)
{
    return (fs_vector3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline fs_vector3 fs_scale(double factor, fs_vector3 a)
{
    return (fs_vector3){factor * a.x, factor * a.y, factor * a.z};
}

// a + factor * b
static inline fs_vector3 fs_add_scaled(fs_vector3 a, double factor, fs_vector3 b)
{
    return fs_add(a, fs_scale(factor, b));
}

static inline double fs_dot(fs_vector3 a, fs_vector3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline fs_vector3 fs_cross(fs_vector3 a, fs_vector3 b)
{
    return (fs_vector3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double fs_length(fs_vector3 a)
{
    return sqrt(fs_dot(a, a));
}

static inline fs_vector3 fs_unit(fs_vector3 a)
{
    return fs_scale(1 / fs_length(a), a);
}
