// Quadrature rules on the reference elements.
#pragma once

#include "mesh/element/type.h"

// A rule is a product of up to three factors, each given by its number of points: a line, a
// triangle or a tetrahedron. The first factor's points change fastest.
typedef struct {
    int tetrahedron, triangle;
    int lines[3];      // Gauss's points along each axis, or 0
    bool is_collapsed; // the cube becomes a pyramid, with Jacobi's points along its axis
} fs_rule_recipe;

// Sets the points' weights and coordinates. Returns their number.
int fs_make_rule(fs_rule_recipe recipe, fs_quadrature_point points[FS_MAX_RULE_POINTS]);
