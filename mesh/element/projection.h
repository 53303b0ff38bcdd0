// The least-squares fit of a function by an element type's shape functions, at the points of a
// rule.
//
// The rule then gives the fit the same integral against each shape function as the function has,
// however rough that is. So the fit does the same work on every field that the type can represent.
#pragma once

#include "mesh/element/type.h"

typedef struct {
    const fs_element_type *type;
    int point_count;
    double weights[FS_MAX_RULE_POINTS][FS_MAX_NODES_PER_ELEMENT]; // of each moment, at each point
} fs_projection;

// The rule belongs to the type's shape, and has at least as many points as the type has nodes.
void fs_make_projection(const fs_element_type *type, fs_quadrature rule, fs_projection *projection);

// Moment a is the mean of N_a times the function over the reference element.
void fs_project(const fs_projection *projection, const double moments[], double values[]);
