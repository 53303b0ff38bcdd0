// The stress tensor and its invariants.
#pragma once

#include "base/vector3.h"

enum { FS_STRESS_COMPONENTS = 6 };

typedef struct {
    double values[FS_STRESS_COMPONENTS]; // xx yy zz xy yz xz
} fs_stress;

// sum += factor * stress
static inline void fs_stress_accumulate(fs_stress *restrict sum, double factor,
                                        const fs_stress *restrict stress)
{
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++)
        sum->values[i] += factor * stress->values[i];
}

// The stress a fraction of the way from one to the other.
static inline fs_stress fs_stress_between(const fs_stress *from, const fs_stress *to,
                                          double fraction)
{
    fs_stress between;
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++)
        between.values[i] = from->values[i] + fraction * (to->values[i] - from->values[i]);
    return between;
}

// (a b' + b a') / 2
static inline fs_stress fs_symmetric_dyad(fs_vector3 a, fs_vector3 b)
{
    return (fs_stress){{a.x * b.x, a.y * b.y, a.z * b.z, (a.x * b.y + a.y * b.x) / 2,
                        (a.y * b.z + a.z * b.y) / 2, (a.x * b.z + a.z * b.x) / 2}};
}

// stress . normal
static inline fs_vector3 fs_traction(const fs_stress *stress, fs_vector3 normal)
{
    const double *s = stress->values;
    return (fs_vector3){s[0] * normal.x + s[3] * normal.y + s[5] * normal.z,
                        s[3] * normal.x + s[1] * normal.y + s[4] * normal.z,
                        s[5] * normal.x + s[4] * normal.y + s[2] * normal.z};
}

// a : b
static inline double fs_contract(const fs_stress *left, const fs_stress *right)
{
    const double *a = left->values, *b = right->values;
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + 2 * (a[3] * b[3] + a[4] * b[4] + a[5] * b[5]);
}

// Without the normal stress along a unit vector.
static inline fs_stress fs_stress_across(const fs_stress *stress, fs_vector3 t)
{
    const fs_stress along = {{t.x * t.x, t.y * t.y, t.z * t.z, t.x * t.y, t.y * t.z, t.x * t.z}};
    fs_stress across = *stress;
    fs_stress_accumulate(&across, -fs_contract(stress, &along), &along);
    return across;
}

// Of factor * stress.
static inline double fs_squared_von_mises(const fs_stress *stress, double factor)
{
    const double *s = stress->values;
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        const double difference = factor * (s[i] - s[(i + 1) % 3]), shear = factor * s[3 + i];
        sum += difference * difference / 2 + 3 * shear * shear;
    }
    return sum;
}

typedef struct {
    double von_mises;
    fs_vector3 principal; // descending
} fs_stress_invariants;

// The stress intensity: twice the greatest shear.
static inline double fs_tresca(fs_stress_invariants invariants)
{
    return invariants.principal.x - invariants.principal.z;
}

// Accurate to rounding at any magnitude, and where principal stresses coincide.
fs_stress_invariants fs_stress_invariants_of(const fs_stress *stress);
