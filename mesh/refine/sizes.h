// Sizes of elements, given at the corners of a prepared mesh of 10-node tetrahedra.
#pragma once

#include "mesh/mesh.h"

// Along a fillet the stress changes slowly, and elements may be k times longer than across it. A
// stretch is that direction times sqrt(1 - 1 / k^2), with either sign.
//
// The squared length that an edge counts for, given the stretches at its ends. To the last bit, it
// is the same from either end.
static inline double fs_stretched_square(fs_vector3 chord, fs_vector3 first, fs_vector3 second)
{
    const double along = (fabs(fs_dot(first, chord)) + fabs(fs_dot(second, chord))) / 2;
    return fs_dot(chord, chord) - along * along;
}

// The mean over the elements at each corner of their longest edge. Here and below, `stretches` may
// be NULL.
fs_status fs_find_present_sizes(const fs_mesh *mesh, const fs_vector3 stretches[], double sizes[],
                                fs_error *error);

// The same for the width of elements that may be stretched: half as much again as the shortest
// edge.
fs_status fs_find_present_widths(const fs_mesh *mesh, double widths[], fs_error *error);

// Lowers sizes until they grow no faster than `slope` times the distance along the edges. They may
// start infinite.
fs_status fs_grade_sizes(const fs_mesh *mesh, const fs_vector3 stretches[], double slope,
                         double sizes[], fs_error *error);
