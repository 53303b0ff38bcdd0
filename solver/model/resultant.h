// The sum of forces, and of their moments about one point.
#pragma once

#include "base/vector3.h"

typedef struct {
    fs_vector3 force, moment; // the moment is about the origin, unless another point is named
} fs_resultant;

static inline fs_resultant fs_resultant_of(fs_vector3 force, fs_vector3 lever)
{
    return (fs_resultant){force, fs_cross(lever, force)};
}

// sum += factor * term
static inline void fs_resultant_accumulate(fs_resultant *sum, double factor, fs_resultant term)
{
    *sum = (fs_resultant){fs_add_scaled(sum->force, factor, term.force),
                          fs_add_scaled(sum->moment, factor, term.moment)};
}
