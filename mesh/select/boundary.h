// The surfaces that bound a place's box, sphere and cylinder.
#pragma once

#include "mesh/select.h"

// A plane with the normal `axis`, a cylinder around it, or a sphere.
typedef struct {
    enum { FS_PLANE_BOUND, FS_CYLINDER_BOUND, FS_SPHERE_BOUND } kind;
    fs_vector3 origin, axis; // the axis has unit length, and is zero for a sphere
    double radius;
    double span; // of the shape that it bounds: the longest side, or the diameter
} fs_bound;

typedef struct {
    int count;
    fs_bound items[10];
} fs_boundary;

// Negative inside.
double fs_distance_beyond(const fs_bound *bound, fs_vector3 position);

// With the place's `within` added all round.
fs_boundary fs_boundary_of(const fs_mesh *mesh, const fs_place *place);

// Whether a ball may reach inside all bounds.
bool fs_may_reach(const fs_boundary *boundary, fs_vector3 centre, double radius);

// What the faces inside a boundary say about one of its bounds.
typedef struct {
    double area; // of them all
    // It only stands a little off faces that it is meant to enclose, as that of a box from -1 to 1
    // around the face x = 0 does.
    bool is_margin;
} fs_bound_role;

// `faces` are those that meet the place's other conditions.
fs_bound_role fs_find_role(const fs_mesh *mesh, const fs_boundary *boundary, const fs_bound *bound,
                           fs_selection_kind kind, const fs_face faces[], fs_index count);
