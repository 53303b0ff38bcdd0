// The shape functions of each family of elements, in either order.
#pragma once

#include "mesh/element/type.h"

// Triangles and tetrahedra, with the corners at the origin and the unit points.
void fs_simplex_basis(const fs_element_type *type, fs_vector3 at, fs_basis *basis);

// Quadrilaterals and hexahedra from -1 to 1; the quadratic ones are serendipity elements.
void fs_cube_basis(const fs_element_type *type, fs_vector3 at, fs_basis *basis);

// A triangle in x and y, from z = -1 to 1.
void fs_wedge_basis(const fs_element_type *type, fs_vector3 at, fs_basis *basis);

// A base from -1 to 1, and the apex at z = 1. The functions are rational, so that they match those
// of a tetrahedron on each triangle and those of a hexahedron on the base.
void fs_pyramid_basis(const fs_element_type *type, fs_vector3 at, fs_basis *basis);
