#include "mesh/cut.h"

#include "mesh/element/tetrahedron.h"

// A triangle or a tetrahedron. Positions are relative to the plane's point.
typedef struct {
    fs_vector3 position;
    double height;
} vertex;

typedef struct {
    int count;
    vertex vertices[4];
} simplex;

static vertex vertex_at(const fs_mesh *mesh, const fs_plane *plane, fs_index node)
{
    const fs_vector3 position = mesh->positions[node];
    return (vertex){fs_subtract(position, plane->point), fs_height_above(plane, position)};
}

bool fs_is_cut(const fs_mesh *mesh, const fs_plane *plane, fs_index element)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const int count = mesh->curved[element] ? 10 : 4;
    int above = 0;
    for (int a = 0; a < count; a++)
        above += fs_height_above(plane, mesh->positions[nodes[a]]) > 0;
    return above > 0 && above < count;
}

static void add_measure(fs_region_measure *sum, const simplex *shape)
{
    const vertex *v = shape->vertices;
    const fs_vector3 normal = fs_cross(fs_subtract(v[1].position, v[0].position),
                                       fs_subtract(v[2].position, v[0].position));
    const double size = shape->count == 3
                            ? fs_length(normal) / 2
                            : fabs(fs_dot(normal, fs_subtract(v[3].position, v[0].position))) / 6;
    sum->size += size;
    for (int a = 0; a < shape->count; a++)
        sum->moment = fs_add_scaled(sum->moment, size / shape->count, v[a].position);
}

static void add_face_in_plane(fs_region_measure *sum, const simplex *shape)
{
    simplex face = {0};
    for (int a = 0; a < shape->count; a++)
        if (shape->vertices[a].height == 0)
            face.vertices[face.count++] = shape->vertices[a];
    if (face.count == 3)
        add_measure(sum, &face);
}

typedef void piece_measure(fs_region_measure *sum, const simplex *piece);

// Splits edges that cross the plane until none does, and measures the pieces above it.
static void measure_above(fs_region_measure *sum, const simplex *shape, piece_measure *add)
{
    int above = -1, below = -1;
    for (int a = 0; a < shape->count; a++) {
        above = shape->vertices[a].height > 0 ? a : above;
        below = shape->vertices[a].height < 0 ? a : below;
    }
    if (above < 0)
        return;
    if (below < 0) {
        add(sum, shape);
        return;
    }
    const vertex top = shape->vertices[above], bottom = shape->vertices[below];
    const vertex crossing = {fs_add_scaled(top.position, top.height / (top.height - bottom.height),
                                           fs_subtract(bottom.position, top.position))};
    for (int half = 0; half < 2; half++) {
        simplex piece = *shape;
        piece.vertices[half == 0 ? above : below] = crossing;
        measure_above(sum, &piece, add);
    }
}

fs_region_measure fs_share_above(const fs_mesh *mesh, const fs_plane *plane,
                                 const fs_index corners[], int corner_count)
{
    simplex shape = {.count = corner_count};
    for (int a = 0; a < corner_count; a++)
        shape.vertices[a] = vertex_at(mesh, plane, corners[a]);
    fs_region_measure whole = {0}, above = {0};
    add_measure(&whole, &shape);
    measure_above(&above, &shape, add_measure);
    return whole.size > 0 ? (fs_region_measure){above.size / whole.size,
                                                fs_scale(1 / whole.size, above.moment)}
                          : whole;
}

static vertex interpolate(const vertex nodes[], const double point[4])
{
    double shapes[FS_MAX_ELEMENT_NODES];
    fs_shape_values(10, point, shapes);
    vertex sum = {0};
    for (int a = 0; a < 10; a++) {
        sum.position = fs_add_scaled(sum.position, shapes[a], nodes[a].position);
        sum.height += shapes[a] * nodes[a].height;
    }
    return sum;
}

// Cuts the element into divisions^3 flat tetrahedra. In the coordinates n >= i >= j >= k >= 0 of a
// lattice, each is a walk that takes one step along each axis.
static fs_region_measure faceted_area(const vertex nodes[], int divisions)
{
    enum { MOST = 9 };
    static const int WALKS[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                    {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    vertex lattice[MOST][MOST][MOST];
    const double n = divisions;
    for (int i = 0; i <= divisions; i++)
        for (int j = 0; j <= i; j++)
            for (int k = 0; k <= j; k++)
                lattice[i][j][k] =
                    interpolate(nodes, (double[4]){1 - i / n, (i - j) / n, (j - k) / n, k / n});

    fs_region_measure area = {0};
    for (int cell = 0; cell < divisions * divisions * divisions; cell++)
        for (int walk = 0; walk < 6; walk++) {
            int at[3] = {cell / divisions / divisions, cell / divisions % divisions,
                         cell % divisions};
            simplex piece;
            for (piece.count = 0; piece.count < 4 && at[0] >= at[1] && at[1] >= at[2];
                 piece.count++) {
                piece.vertices[piece.count] = lattice[at[0]][at[1]][at[2]];
                at[WALKS[walk][piece.count % 3]]++;
            }
            if (piece.count == 4)
                measure_above(&area, &piece, add_face_in_plane);
        }
    return area;
}

fs_region_measure fs_cut_area(const fs_mesh *mesh, const fs_plane *plane, fs_index element)
{
    vertex nodes[FS_MAX_ELEMENT_NODES] = {0};
    for (int a = 0; a < mesh->nodes_per_element; a++)
        nodes[a] = vertex_at(mesh, plane, fs_element_nodes(mesh, element)[a]);
    if (!mesh->curved[element]) {
        fs_region_measure area = {0};
        measure_above(&area, &(simplex){4, {nodes[0], nodes[1], nodes[2], nodes[3]}},
                      add_face_in_plane);
        return area;
    }
    // The facets' error falls as the square of their size, so Richardson's rule removes most of it.
    const fs_region_measure coarse = faceted_area(nodes, 4), fine = faceted_area(nodes, 8);
    return (fs_region_measure){
        fine.size + (fine.size - coarse.size) / 3,
        fs_add_scaled(fine.moment, 1.0 / 3, fs_subtract(fine.moment, coarse.moment))};
}
