// A quadric that passes through one point of a surface, and follows it nearby.
#pragma once

#include "mesh/surface/revolved.h"

enum { FS_QUADRIC_TERMS = 8 };

// In its own axes and unit, z is a sum of x, y, xx, xy, yy, xz, yz and zz.
typedef struct {
    fs_vector3 origin, axes[3];
    double unit, factors[FS_QUADRIC_TERMS];
} fs_quadric;

// Near points count most. The normal is a first guess, unless it `is_known`.
fs_quadric fs_fit_quadric(fs_vector3 origin, fs_vector3 normal, bool is_known, int count,
                          const fs_vector3 points[]);

// The distance is exact to first order.
fs_surface_offset fs_offset_from_quadric(const fs_quadric *quadric, fs_vector3 position);
