// Each function is written as a product of simple factors, which carry their derivatives along.
#include "mesh/element/shapes.h"

typedef struct {
    double value;
    fs_vector3 slope;
} factor;

static factor linear(double constant, fs_vector3 slope, fs_vector3 at)
{
    return (factor){constant + fs_dot(slope, at), slope};
}

static factor times(factor a, factor b)
{
    return (factor){a.value * b.value, fs_add_scaled(fs_scale(b.value, a.slope), a.value, b.slope)};
}

static factor scaled(double c, factor a)
{
    return (factor){c * a.value, fs_scale(c, a.slope)};
}

// (1 + sign x) / 2 along an axis; for sign 0, 1 - x^2.
static factor along_axis(int axis, double sign, fs_vector3 at)
{
    if (sign != 0)
        return linear(0.5, fs_scale(0.5 * sign, fs_axis(axis)), at);
    return times(linear(1, fs_axis(axis), at), linear(1, fs_scale(-1, fs_axis(axis)), at));
}

static void store(fs_basis *basis, int node, factor function)
{
    basis->values[node] = function.value;
    basis->slopes[node] = function.slope;
}

static factor stored(const fs_basis *basis, int node)
{
    return (factor){basis->values[node], basis->slopes[node]};
}

// A linear function is 1/2 in the middle of its edges, where the quadratic one must vanish.
static void take_edges_from_corners(const fs_element_type *type, fs_basis *basis)
{
    for (int node = type->corner_count; node < type->node_count; node++)
        for (int end = 0; end < 2; end++) {
            const int corner = type->edges[node - type->corner_count][end];
            basis->values[corner] -= 0.5 * basis->values[node];
            basis->slopes[corner] = fs_add_scaled(basis->slopes[corner], -0.5, basis->slopes[node]);
        }
}

static factor barycentric(int corner, int dimension, fs_vector3 at)
{
    return corner > 0 ? linear(0, fs_axis(corner - 1), at)
                      : linear(1, (fs_vector3){-1, -1, dimension == 3 ? -1 : 0}, at);
}

void fs_simplex_basis(const fs_element_type *type, fs_vector3 at, fs_basis *basis)
{
    for (int a = 0; a < type->corner_count; a++)
        store(basis, a, barycentric(a, type->corner_count - 1, at));
    for (int a = type->corner_count; a < type->node_count; a++) {
        const int *ends = type->edges[a - type->corner_count];
        store(basis, a, scaled(4, times(stored(basis, ends[0]), stored(basis, ends[1]))));
    }
    take_edges_from_corners(type, basis);
}

void fs_cube_basis(const fs_element_type *type, fs_vector3 at, fs_basis *basis)
{
    for (int a = 0; a < type->node_count; a++) {
        const fs_vector3 node = type->coordinates[a];
        const factor in_plane = times(along_axis(0, node.x, at), along_axis(1, node.y, at));
        store(basis, a,
              type->corner_count == 4 ? in_plane : times(in_plane, along_axis(2, node.z, at)));
    }
    take_edges_from_corners(type, basis);
}

void fs_wedge_basis(const fs_element_type *type, fs_vector3 at, fs_basis *basis)
{
    for (int a = 0; a < type->node_count; a++) {
        const int *ends = a < 6 ? (const int[]){a, a} : type->edges[a - 6];
        factor in_plane = barycentric(ends[0] % 3, 2, at);
        if (ends[0] % 3 != ends[1] % 3)
            in_plane = scaled(4, times(in_plane, barycentric(ends[1] % 3, 2, at)));
        store(basis, a, times(in_plane, along_axis(2, type->coordinates[a].z, at)));
    }
    take_edges_from_corners(type, basis);
}

void fs_pyramid_basis(const fs_element_type *type, fs_vector3 at, fs_basis *basis)
{
    // At the apex the slopes depend on the direction; those along the axis stand for them.
    const double depth = 1 - at.z, inverse = fabs(depth) > 1e-12 ? 1 / depth : 0;
    const double u = at.x * inverse, v = at.y * inverse;
    for (int a = 0; a < 4; a++) {
        // (depth + sx x)(depth + sy y) / (4 depth)
        const double sx = type->coordinates[a].x, sy = type->coordinates[a].y;
        store(basis, a,
              (factor){depth * (1 + sx * u) * (1 + sy * v) / 4,
                       {sx * (1 + sy * v) / 4, sy * (1 + sx * u) / 4, (sx * sy * u * v - 1) / 4}});
    }
    store(basis, 4, linear(0, fs_axis(2), at));
    for (int a = 5; a < type->node_count; a++) {
        // On the base, the second factor is 1 at the edge's other end, and 0 on the side at this.
        const int *ends = type->edges[a - 5];
        const fs_vector3 edge = fs_subtract(type->coordinates[ends[1]], type->coordinates[ends[0]]);
        const factor rising = ends[1] == 4
                                  ? stored(basis, 4)
                                  : linear(0.5, (fs_vector3){edge.x / 4, edge.y / 4, -0.5}, at);
        store(basis, a, scaled(4, times(stored(basis, ends[0]), rising)));
    }
    take_edges_from_corners(type, basis);
}
