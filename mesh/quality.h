// How well shaped the elements of a prepared mesh are.
#pragma once

#include "mesh/mesh.h"

typedef struct {
    // A shape of 1 is regular, and 0 is flat. A tetrahedron's is 3 times its inradius over its
    // circumradius; that of other elements is the least scaled Jacobian at a corner.
    double worst_shape, mean_shape;
    fs_index worst_element;
    fs_index poor_count; // shape below 0.1
    fs_index curved_count;
    double shortest_edge, longest_edge;
    fs_index invalid_count; // flat, or with a Jacobian that is not positive at a Gauss point
    fs_index *invalid_elements;
} fs_quality;

// Invalid elements give FS_BAD_INPUT, with id and position; `quality` is complete all the same.
// An element whose Jacobian is negative only near a corner gives a warning.
fs_status fs_mesh_check_quality(fs_pool *pool, const fs_mesh *mesh, fs_quality *quality,
                                fs_warnings *warnings, fs_error *error);

// Not flat, and with a positive Jacobian at every Gauss point. A sliver is valid unless rounding
// could explain its volume.
bool fs_element_is_valid(const fs_mesh *mesh, fs_index element);
