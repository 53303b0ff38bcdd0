// How far an element's gradients can be trusted: 1 if it is well shaped, towards 0 for a sliver or
// a folded one.
#pragma once

#include "mesh/element/tetrahedron.h"
#include "solver/model/model.h"

// Volume over that of a regular tetrahedron with the same mean square edge. Meshers stay above this
// value except in slivers.
static const double FS_SOUND_FULLNESS = 0.2;

// The least Jacobian at a Gauss point over their mean. Near 0.55 it reaches zero at a corner.
static const double FS_SOUND_JACOBIAN_RATIO = 0.7, FS_FOLDED_JACOBIAN_RATIO = 0.5;
static const double FS_FOLDED_RELIABILITY = 0.01;

// A sliver's gradient may grow as one over its fullness; a weight that falls as the square outruns
// it.
static inline double fs_shape_reliability(const fs_model *model, fs_index element, double volume)
{
    if (model->trusts_slivers)
        return 1;
    const fs_mesh *mesh = model->mesh;
    const fs_index *nodes = fs_element_nodes(mesh, element);
    double squares = 0;
#pragma GCC unroll 6
    for (int edge = 0; edge < 6; edge++) {
        const fs_vector3 side = fs_subtract(mesh->positions[nodes[FS_EDGE_CORNERS[edge][0]]],
                                            mesh->positions[nodes[FS_EDGE_CORNERS[edge][1]]]);
        squares += fs_dot(side, side);
    }
    const double ratio = 72 * sqrt(3) / FS_SOUND_FULLNESS * volume / (squares * sqrt(squares));
    return FS_MIN(1, ratio * ratio);
}

// From 0 for a sound curved element to 1 for a folded one, by the volumes that the map has at the
// Gauss points, and their mean.
static inline double fs_folding(const double volumes[FS_GAUSS_POINTS], double mean)
{
    const double least = FS_MIN(FS_MIN(volumes[0], volumes[1]), FS_MIN(volumes[2], volumes[3]));
    const double folding = (FS_SOUND_JACOBIAN_RATIO - least / mean) /
                           (FS_SOUND_JACOBIAN_RATIO - FS_FOLDED_JACOBIAN_RATIO);
    return FS_MIN(FS_MAX(folding, 0), 1);
}

static inline double fs_folded_reliability(double folding)
{
    return FS_MAX(1 - folding, FS_FOLDED_RELIABILITY);
}
