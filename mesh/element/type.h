// Element types: the nodes, edges, faces, shape functions and quadrature of each reference element.
//
// Corners come first, then one node on each edge of a quadratic element, as Abaqus numbers them.
// A point of an element or a face is given by a weight for each corner: it is their weighted mean
// in the reference element. On a triangle or a tetrahedron these are barycentric coordinates.
#pragma once

#include "base/vector3.h"

#include <stdbool.h>
#include <stdint.h>

// Types of one shape and order differ in how their stiffness is integrated.
typedef enum {
    FS_TET4,
    FS_TET10,
    FS_HEX8,
    FS_HEX8_REDUCED,
    FS_HEX8_INCOMPATIBLE,
    FS_HEX20,
    FS_HEX20_REDUCED,
    FS_WEDGE6,
    FS_WEDGE6_REDUCED,
    FS_WEDGE15,
    FS_PYRAMID5,
    FS_PYRAMID13,
    FS_SOLID_TYPE_COUNT,
    FS_TRI3 = FS_SOLID_TYPE_COUNT, // the types of faces
    FS_TRI6,
    FS_QUAD4,
    FS_QUAD8,
    FS_ELEMENT_TYPE_COUNT
} fs_type_id;

enum {
    FS_MAX_CORNERS = 8,
    FS_MAX_EDGES = 12,
    FS_MAX_SIDES = 6,
    FS_MAX_NODES_PER_ELEMENT = 20,
    FS_MAX_RULE_POINTS = 27,
    FS_MAX_FACE_CORNERS = 4,
    FS_MAX_FACE_NODES = 8,
    FS_MAX_FACE_RULE_POINTS = 9,
};

// The shape functions N at one point, and their derivatives along the reference coordinates.
typedef struct {
    double values[FS_MAX_NODES_PER_ELEMENT];
    fs_vector3 slopes[FS_MAX_NODES_PER_ELEMENT];
} fs_basis;

typedef struct {
    double weight; // those of a rule sum to 1
    double point[FS_MAX_CORNERS];
    fs_vector3 coordinates;
    fs_basis basis;
} fs_quadrature_point;

typedef struct {
    int count;
    const fs_quadrature_point *points;
} fs_quadrature;

// A face's corners run anticlockwise seen from outside. The nodes between corners 0-1, 1-2 and so
// on follow them.
typedef struct {
    const struct fs_element_type *type;
    int corner_count, node_count;
    int nodes[FS_MAX_FACE_NODES];
    unsigned corner_bits; // one for each of the element's corners that it has
} fs_element_side;

// The edges at a corner. In an element whose edges are all equal, their unit vectors span the
// `regular_volume`, with its sign; that is 0 at a pyramid's apex, which has four.
typedef struct {
    int edges[3];
    double regular_volume;
} fs_element_corner;

typedef struct fs_element_type {
    fs_type_id id;
    const char *name, *plural;    // of the shape: "hexahedron", "hexahedra"
    fs_type_id linear, quadratic; // the same shape in each order, in the form that does not lock
    int node_count, corner_count, edge_count, side_count;
    double measure; // the volume, or the area, of the reference element
    fs_vector3 coordinates[FS_MAX_NODES_PER_ELEMENT];
    int edges[FS_MAX_EDGES][2]; // the corners around node corner_count + i, if there is that node
    int8_t edge_between[FS_MAX_CORNERS][FS_MAX_CORNERS];
    unsigned adjacent[FS_MAX_CORNERS]; // a bit for each corner that an edge leads to
    fs_element_corner corners[FS_MAX_CORNERS];
    fs_element_side sides[FS_MAX_SIDES]; // in Abaqus's order; a tetrahedron's lie opposite corners
    int mirrored[FS_MAX_NODES_PER_ELEMENT]; // the nodes in an order of the other handedness

    // The Gauss points, at which stress is found, in CalculiX's order; and a rule of degree 5.
    fs_quadrature gauss, precise;
    // From values at the Gauss points to the nodes, by the field that fits them best.
    double extrapolation[FS_MAX_NODES_PER_ELEMENT][FS_MAX_RULE_POINTS];

    void (*evaluate)(const struct fs_element_type *type, fs_vector3 coordinates, fs_basis *basis);
} fs_element_type;

// Filled before `main` runs, and constant from then on.
extern fs_element_type fs_element_types[FS_ELEMENT_TYPE_COUNT];

static inline const fs_element_type *fs_type(fs_type_id id)
{
    return &fs_element_types[id];
}

static inline bool fs_is_quadratic(const fs_element_type *type)
{
    return type->node_count > type->corner_count;
}

static inline bool fs_is_tetrahedron(const fs_element_type *type)
{
    return type->id <= FS_TET10;
}

static inline fs_vector3 fs_reference_coordinates(const fs_element_type *type, const double point[])
{
    fs_vector3 sum = {0};
    for (int a = 0; a < type->corner_count; a++)
        sum = fs_add_scaled(sum, point[a], type->coordinates[a]);
    return sum;
}

static inline void fs_basis_at(const fs_element_type *type, const double point[], fs_basis *basis)
{
    type->evaluate(type, fs_reference_coordinates(type, point), basis);
}

// The weights are the linear type's shape functions: none is negative inside the element.
void fs_point_at_coordinates(const fs_element_type *type, fs_vector3 coordinates, double point[]);

static inline void fs_centre_point(const fs_element_type *type, double point[])
{
    for (int a = 0; a < type->corner_count; a++)
        point[a] = 1.0 / type->corner_count;
}

// The edge between two corners, or -1.
static inline int fs_edge_between(const fs_element_type *type, int a, int b)
{
    return type->edge_between[a][b];
}
