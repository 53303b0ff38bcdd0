// From an element's Gauss points to its nodes, for stress, strain and heat flux alike.
#pragma once

#include "solver/fem/gauss_gradients.h"
#include "solver/model/model.h"

// Volume over that of a regular tetrahedron with the same mean square edge. Meshers stay above this
// value except in slivers.
static const double FS_SOUND_FULLNESS = 0.2;

// A sliver's gradient may grow as one over its fullness; a weight that falls as the square outruns
// it. Other shapes can be thin without harm.
FS_SPECIALISED double fs_shape_reliability(const fs_model *model, fs_index element,
                                           const fs_element_type *type, double volume)
{
    if (model->trusts_slivers || !fs_is_tetrahedron(type))
        return 1;
    const fs_mesh *mesh = model->mesh;
    const fs_index *nodes = fs_element_nodes(mesh, element);
    double squares = 0;
    for (int edge = 0; edge < type->edge_count; edge++) {
        const fs_vector3 side = fs_subtract(mesh->positions[nodes[type->edges[edge][0]]],
                                            mesh->positions[nodes[type->edges[edge][1]]]);
        squares += fs_dot(side, side);
    }
    const double ratio = 72 * sqrt(3) / FS_SOUND_FULLNESS * volume / (squares * sqrt(squares));
    return FS_MIN(1, ratio * ratio);
}

// Each value has 3 or 6 components; those at the points may be changed. Returns how far the result
// can be trusted: 1 if the element is well shaped, towards 0 for a sliver or a folded one.
double fs_extrapolate(const fs_model *model, fs_index element, const fs_gauss_gradients *at,
                      int components, double at_points[], double at_nodes[]);
