// A type is a shape, an order and a Gauss rule. All else about it is derived here.
#include "mesh/element/type.h"

#include "mesh/element/rules.h"
#include "mesh/element/shapes.h"

#include <string.h>

enum { NO_CORNER = -1 };

typedef struct {
    const char *name, *plural;
    fs_type_id linear, quadratic;
    void (*evaluate)(const fs_element_type *type, fs_vector3 coordinates, fs_basis *basis);
    double measure, regular_volume;
    fs_rule_recipe precise;
    int corner_count, edge_count, side_count;
    fs_vector3 corners[FS_MAX_CORNERS];
    int edges[FS_MAX_EDGES][2];
    int sides[FS_MAX_SIDES][FS_MAX_FACE_CORNERS];
    int mirrored[FS_MAX_CORNERS];
} shape;

// clang-format off
static const shape TETRAHEDRON = {
    "tetrahedron", "tetrahedra", FS_TET4, FS_TET10, fs_simplex_basis, 1.0 / 6,
    M_SQRT1_2, {.tetrahedron = 14},
    4, 6, 4,
    {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    {{0, 1}, {1, 2}, {0, 2}, {0, 3}, {1, 3}, {2, 3}},
    {{1, 2, 3, NO_CORNER}, {0, 3, 2, NO_CORNER}, {0, 1, 3, NO_CORNER}, {0, 2, 1, NO_CORNER}},
    {0, 2, 1, 3}};
static const shape HEXAHEDRON = {
    "hexahedron", "hexahedra", FS_HEX8_INCOMPATIBLE, FS_HEX20, fs_cube_basis, 8, 1,
    {.lines = {3, 3, 3}}, 8, 12, 6,
    {{-1, -1, -1}, {1, -1, -1}, {1, 1, -1}, {-1, 1, -1},
     {-1, -1, 1}, {1, -1, 1}, {1, 1, 1}, {-1, 1, 1}},
    {{0, 1}, {1, 2}, {2, 3}, {3, 0}, {4, 5}, {5, 6}, {6, 7}, {7, 4}, {0, 4}, {1, 5}, {2, 6}, {3, 7}},
    {{0, 3, 2, 1}, {4, 5, 6, 7}, {0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}},
    {0, 3, 2, 1, 4, 7, 6, 5}};
static const shape WEDGE = {
    "wedge", "wedges", FS_WEDGE6, FS_WEDGE15, fs_wedge_basis, 1, 0.86602540378443865,
    {.triangle = 7, .lines = {0, 0, 3}}, 6, 9, 5,
    {{0, 0, -1}, {1, 0, -1}, {0, 1, -1}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}},
    {{0, 1}, {1, 2}, {2, 0}, {3, 4}, {4, 5}, {5, 3}, {0, 3}, {1, 4}, {2, 5}},
    {{0, 2, 1, NO_CORNER}, {3, 4, 5, NO_CORNER}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}},
    {0, 2, 1, 3, 5, 4}};
static const shape PYRAMID = {
    "pyramid", "pyramids", FS_PYRAMID5, FS_PYRAMID13, fs_pyramid_basis, 4.0 / 3, M_SQRT1_2,
    {.lines = {3, 3, 3}, .is_collapsed = true}, 5, 8, 5,
    {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}, {0, 0, 1}},
    {{0, 1}, {1, 2}, {2, 3}, {3, 0}, {0, 4}, {1, 4}, {2, 4}, {3, 4}},
    {{0, 3, 2, 1}, {0, 1, 4, NO_CORNER}, {1, 2, 4, NO_CORNER}, {2, 3, 4, NO_CORNER},
     {3, 0, 4, NO_CORNER}},
    {0, 3, 2, 1, 4}};
static const shape TRIANGLE = {
    "triangle", "triangles", FS_TRI3, FS_TRI6, fs_simplex_basis, 0.5, 0, {.triangle = 7},
    3, 3, 0,
    {{0, 0}, {1, 0}, {0, 1}}, {{0, 1}, {1, 2}, {2, 0}}, .mirrored = {0, 2, 1}};
static const shape QUADRILATERAL = {
    "quadrilateral", "quadrilaterals", FS_QUAD4, FS_QUAD8, fs_cube_basis, 4, 0,
    {.lines = {3, 3}}, 4, 4, 0,
    {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}, {{0, 1}, {1, 2}, {2, 3}, {3, 0}},
    .mirrored = {0, 3, 2, 1}};
// clang-format on

static const struct {
    const shape *shape;
    int order;
    fs_rule_recipe gauss;
} TYPES[FS_ELEMENT_TYPE_COUNT] = {
    [FS_TET4] = {&TETRAHEDRON, 1, {.tetrahedron = 4}},
    [FS_TET10] = {&TETRAHEDRON, 2, {.tetrahedron = 4}},
    [FS_HEX8] = {&HEXAHEDRON, 1, {.lines = {2, 2, 2}}},
    [FS_HEX8_REDUCED] = {&HEXAHEDRON, 1, {.lines = {1, 1, 1}}},
    [FS_HEX8_INCOMPATIBLE] = {&HEXAHEDRON, 1, {.lines = {2, 2, 2}}},
    [FS_HEX20] = {&HEXAHEDRON, 2, {.lines = {3, 3, 3}}},
    [FS_HEX20_REDUCED] = {&HEXAHEDRON, 2, {.lines = {2, 2, 2}}},
    [FS_WEDGE6] = {&WEDGE, 1, {.triangle = 3, .lines = {0, 0, 2}}},
    [FS_WEDGE6_REDUCED] = {&WEDGE, 1, {.triangle = 1, .lines = {0, 0, 2}}},
    [FS_WEDGE15] = {&WEDGE, 2, {.triangle = 3, .lines = {0, 0, 3}}},
    [FS_PYRAMID5] = {&PYRAMID, 1, {.lines = {2, 2, 2}, .is_collapsed = true}},
    [FS_PYRAMID13] = {&PYRAMID, 2, {.lines = {3, 3, 3}, .is_collapsed = true}},
    [FS_TRI3] = {&TRIANGLE, 1, {.triangle = 1}},
    [FS_TRI6] = {&TRIANGLE, 2, {.triangle = 3}},
    [FS_QUAD4] = {&QUADRILATERAL, 1, {.lines = {2, 2}}},
    [FS_QUAD8] = {&QUADRILATERAL, 2, {.lines = {3, 3}}},
};

fs_element_type fs_element_types[FS_ELEMENT_TYPE_COUNT];

void fs_point_at_coordinates(const fs_element_type *type, fs_vector3 coordinates, double point[])
{
    fs_basis basis;
    type->evaluate(fs_type(type->linear), coordinates, &basis);
    memcpy(point, basis.values, (size_t)type->corner_count * sizeof *point);
}

static fs_element_side side_with_corners(const fs_element_type *type, const int corners[])
{
    const bool is_triangle = corners[3] == NO_CORNER, is_quadratic = fs_is_quadratic(type);
    const shape *face = is_triangle ? &TRIANGLE : &QUADRILATERAL;
    const int count = is_triangle ? 3 : 4;
    fs_element_side side = {fs_type(is_quadratic ? face->quadratic : face->linear), count,
                            is_quadratic ? 2 * count : count};
    for (int a = 0; a < count; a++) {
        side.nodes[a] = corners[a];
        side.corner_bits |= 1U << corners[a];
        side.nodes[count + a] =
            type->corner_count + fs_edge_between(type, corners[a], corners[(a + 1) % count]);
    }
    return side;
}

static fs_element_corner describe_corner(const shape *s, int corner)
{
    fs_element_corner found = {0};
    fs_vector3 along[3];
    int count = 0;
    for (int edge = 0; edge < s->edge_count; edge++) {
        const int *ends = s->edges[edge];
        if ((ends[0] == corner || ends[1] == corner) && count++ < 3) {
            found.edges[count - 1] = edge;
            along[count - 1] = fs_subtract(s->corners[ends[1]], s->corners[ends[0]]);
        }
    }
    if (count == 3)
        found.regular_volume =
            copysign(s->regular_volume, fs_dot(along[0], fs_cross(along[1], along[2])));
    return found;
}

static void describe_nodes(fs_type_id id, fs_element_type *type)
{
    const shape *s = TYPES[id].shape;
    type->id = id;
    type->name = s->name;
    type->plural = s->plural;
    type->linear = s->linear;
    type->quadratic = s->quadratic;
    type->corner_count = s->corner_count;
    type->edge_count = s->edge_count;
    type->side_count = s->side_count;
    type->node_count = s->corner_count + (TYPES[id].order - 1) * s->edge_count;
    type->measure = s->measure;
    type->evaluate = s->evaluate;
    memcpy(type->coordinates, s->corners, sizeof s->corners);
    memcpy(type->edges, s->edges, sizeof s->edges);
    memcpy(type->mirrored, s->mirrored, sizeof s->mirrored);
    memset(type->edge_between, -1, sizeof type->edge_between);
    for (int edge = 0; edge < s->edge_count; edge++)
        for (int end = 0; end < 2; end++) {
            const int a = s->edges[edge][end], b = s->edges[edge][1 - end];
            type->edge_between[a][b] = (int8_t)edge;
            type->adjacent[a] |= 1U << b;
        }
    for (int edge = 0; edge < s->edge_count; edge++) {
        const int a = s->edges[edge][0], b = s->edges[edge][1], node = s->corner_count + edge;
        type->coordinates[node] = fs_scale(0.5, fs_add(s->corners[a], s->corners[b]));
        type->mirrored[node] =
            s->corner_count + fs_edge_between(type, s->mirrored[a], s->mirrored[b]);
    }
    for (int corner = 0; corner < s->corner_count; corner++)
        type->corners[corner] = describe_corner(s, corner);
    for (int side = 0; side < s->side_count; side++)
        type->sides[side] = side_with_corners(type, s->sides[side]);
}

static fs_quadrature tabulate(const fs_element_type *type, fs_rule_recipe recipe)
{
    // Packed, so that the rules touch few pages as the program starts.
    static fs_quadrature_point storage[2 * FS_ELEMENT_TYPE_COUNT * FS_MAX_RULE_POINTS];
    static int used;
    fs_quadrature_point *points = storage + used;
    const int count = fs_make_rule(recipe, points);
    for (int q = 0; q < count; q++) {
        fs_point_at_coordinates(type, points[q].coordinates, points[q].point);
        type->evaluate(type, points[q].coordinates, &points[q].basis);
    }
    used += count;
    return (fs_quadrature){count, points};
}

typedef double small_matrix[FS_MAX_RULE_POINTS][FS_MAX_RULE_POINTS];

// Replaces the rows of a matrix A, which are independent, by those of (A A')^-1 A.
static void replace_by_dual_rows(int rows, int columns, small_matrix a)
{
    small_matrix gram = {{0}};
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < rows; j++)
            for (int k = 0; k < columns; k++)
                gram[i][j] += a[i][k] * a[j][k];
    for (int pivot = 0; pivot < rows; pivot++)
        for (int i = 0; i < rows; i++) {
            const double share = (gram[i][pivot] - (i == pivot)) / gram[pivot][pivot];
            for (int k = 0; k < FS_MAX_RULE_POINTS; k++) {
                gram[i][k] -= share * gram[pivot][k];
                a[i][k] -= share * a[pivot][k];
            }
        }
}

// The fit is by the element's own functions if it has points enough, else by the linear ones. With
// too few even for those, it is the fit of least size, which is constant where nothing is known.
static void find_extrapolation(fs_element_type *type)
{
    const int points = type->gauss.count;
    const int functions = points >= type->node_count ? type->node_count : type->corner_count;
    const bool is_determined = points >= functions;
    small_matrix fit = {{0}};
    for (int q = 0; q < points; q++) {
        const fs_quadrature_point *at = &type->gauss.points[q];
        for (int a = 0; a < functions; a++)
            *(is_determined ? &fit[a][q] : &fit[q][a]) =
                functions == type->node_count ? at->basis.values[a] : at->point[a];
    }
    replace_by_dual_rows(is_determined ? functions : points, is_determined ? points : functions,
                         fit);
    for (int q = 0; q < points; q++) {
        for (int a = 0; a < functions; a++)
            type->extrapolation[a][q] = is_determined ? fit[a][q] : fit[q][a];
        for (int a = functions; a < type->node_count; a++) {
            const int *ends = type->edges[a - type->corner_count];
            type->extrapolation[a][q] =
                (type->extrapolation[ends[0]][q] + type->extrapolation[ends[1]][q]) / 2;
        }
    }
}

__attribute__((constructor)) static void derive_types(void)
{
    for (int id = 0; id < FS_ELEMENT_TYPE_COUNT; id++)
        describe_nodes((fs_type_id)id, &fs_element_types[id]);
    for (int id = 0; id < FS_ELEMENT_TYPE_COUNT; id++) {
        fs_element_type *type = &fs_element_types[id];
        type->gauss = tabulate(type, TYPES[id].gauss);
        type->precise = tabulate(type, TYPES[id].shape->precise);
        find_extrapolation(type);
    }
}
