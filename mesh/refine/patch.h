// The true surface under a face of a tetrahedron, as a triangle of the fourth degree.
#pragma once

#include "base/vector3.h"

#include <stdbool.h>
#include <stdint.h>

enum { FS_PATCH_DEGREE = 4, FS_PATCH_POINTS = 15 };

typedef struct fs_surface_patch {
    int64_t corner_ids[3]; // in either winding
    int32_t cad_face;      // its number, or 0 if that is unknown
    fs_vector3 points[FS_PATCH_POINTS];
    // Or NULL. Four patches that follow the surface more closely, placed as in FS_QUARTER_CORNERS.
    const struct fs_surface_patch *quarters;
    bool is_guessed; // rebuilt from a mesh, whose nodes there lie on no simple surface
    double waviness; // how far such a guess may be off, as a share of its size
} fs_surface_patch;

// Of each quarter's corners: how many quarters of the way they lie to corners 1 and 2 of the whole.
extern const int FS_QUARTER_CORNERS[4][3][2];

// Of the point that lies j quarters of the way to corner 1, and k quarters to corner 2.
static inline int fs_patch_point(int j, int k)
{
    return k * (2 * FS_PATCH_DEGREE + 3 - k) / 2 + j;
}

// At barycentric coordinates. The normal has unit length, and follows the winding.
fs_vector3 fs_patch_position(const fs_surface_patch *patch, const double weights[3]);
fs_vector3 fs_patch_normal(const fs_surface_patch *patch, const double weights[3]);
