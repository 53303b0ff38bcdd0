#include "mesh/cut.h"

#include "mesh/topology.h"

typedef struct {
    fs_vector3 position; // relative to the plane's point
    double height;
} vertex;

// A polygon, or a tetrahedron.
typedef struct {
    int count;
    vertex vertices[4];
} figure;

static vertex vertex_at(const fs_mesh *mesh, const fs_plane *plane, fs_index node)
{
    const fs_vector3 position = mesh->positions[node];
    return (vertex){fs_subtract(position, plane->point), fs_height_above(plane, position)};
}

static figure polygon_at(const fs_mesh *mesh, const fs_plane *plane, const fs_index corners[],
                         int count)
{
    figure polygon = {.count = count};
    for (int a = 0; a < count; a++)
        polygon.vertices[a] = vertex_at(mesh, plane, corners[a]);
    return polygon;
}

static vertex weighted_sum(const vertex vertices[], const double weights[], int count)
{
    vertex sum = {0};
    for (int a = 0; a < count; a++) {
        sum.position = fs_add_scaled(sum.position, weights[a], vertices[a].position);
        sum.height += weights[a] * vertices[a].height;
    }
    return sum;
}

// Where the line from a vertex above the plane to one that is not meets the plane.
static vertex crossing(vertex top, vertex bottom)
{
    return (vertex){fs_add_scaled(bottom.position, bottom.height / (bottom.height - top.height),
                                  fs_subtract(top.position, bottom.position))};
}

bool fs_is_cut(const fs_mesh *mesh, const fs_plane *plane, fs_index element)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const int count = mesh->curved[element] ? type->node_count : type->corner_count;
    int above = 0;
    for (int a = 0; a < count; a++)
        above += fs_height_above(plane, mesh->positions[nodes[a]]) > 0;
    return above > 0 && above < count;
}

// A tetrahedron counts with its sign.
static void add_simplex(fs_region_measure *sum, const figure *simplex)
{
    const vertex *v = simplex->vertices;
    const fs_vector3 normal = fs_cross(fs_subtract(v[1].position, v[0].position),
                                       fs_subtract(v[2].position, v[0].position));
    const double size = simplex->count == 3
                            ? fs_length(normal) / 2
                            : fs_dot(normal, fs_subtract(v[0].position, v[3].position)) / 6;
    sum->size += size;
    for (int a = 0; a < simplex->count; a++)
        sum->moment = fs_add_scaled(sum->moment, size / simplex->count, v[a].position);
}

// Splits edges that cross the plane until none does, and measures the parts above it.
static void add_part_above(fs_region_measure *sum, const figure *simplex)
{
    int above = -1, below = -1;
    for (int a = 0; a < simplex->count; a++) {
        above = simplex->vertices[a].height > 0 ? a : above;
        below = simplex->vertices[a].height < 0 ? a : below;
    }
    if (above >= 0 && below < 0)
        add_simplex(sum, simplex);
    for (int half = 0; half < 2 && above >= 0 && below >= 0; half++) {
        figure part = *simplex;
        part.vertices[half == 0 ? above : below] =
            crossing(simplex->vertices[above], simplex->vertices[below]);
        add_part_above(sum, &part);
    }
}

typedef struct {
    fs_region_measure whole, above;
} share;

// Measures a polygon, or the cone over it if there is an apex. A quadrilateral is taken as four
// triangles about its centre, which enclose the same volume as a warped face.
static void add_polygon(share *sum, const figure *polygon, const vertex *apex)
{
    const vertex *v = polygon->vertices;
    const bool is_triangle = polygon->count == 3;
    const vertex third =
        is_triangle ? v[2] : weighted_sum(v, (double[4]){0.25, 0.25, 0.25, 0.25}, 4);
    for (int a = 0; a < (is_triangle ? 1 : 4); a++) {
        const figure simplex = {apex ? 4 : 3, {v[a], v[(a + 1) % 4], third, apex ? *apex : third}};
        add_simplex(&sum->whole, &simplex);
        add_part_above(&sum->above, &simplex);
    }
}

static fs_region_measure in_units_of_whole(share sum)
{
    const double whole = sum.whole.size;
    return whole > 0
               ? (fs_region_measure){sum.above.size / whole, fs_scale(1 / whole, sum.above.moment)}
               : (fs_region_measure){0};
}

fs_region_measure fs_face_share_above(const fs_mesh *mesh, const fs_plane *plane,
                                      const fs_index corners[], int corner_count)
{
    const figure polygon = polygon_at(mesh, plane, corners, corner_count);
    share sum = {0};
    add_polygon(&sum, &polygon, NULL);
    return in_units_of_whole(sum);
}

fs_region_measure fs_element_share_above(const fs_mesh *mesh, const fs_plane *plane,
                                         fs_index element)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const vertex apex = vertex_at(mesh, plane, fs_element_nodes(mesh, element)[0]);
    share sum = {0};
    for (fs_face face = {element, 0}; face.side < type->side_count; face.side++) {
        const fs_element_side *side = &type->sides[face.side];
        if (side->corner_count == 3 && side->corner_bits & 1)
            continue; // the apex lies in it
        fs_index nodes[FS_MAX_FACE_NODES];
        fs_face_nodes(mesh, face, nodes);
        const figure polygon = polygon_at(mesh, plane, nodes, side->corner_count);
        add_polygon(&sum, &polygon, &apex);
    }
    return in_units_of_whole(sum);
}

// A cut's area follows from its outline by Green's theorem: each chord of the outline adds the
// signed triangle that it spans with the outline's first point.
typedef struct {
    fs_vector3 normal, first;
    bool has_begun;
    fs_region_measure area;
} outline;

static void add_chord(outline *sum, fs_vector3 from, fs_vector3 to)
{
    if (!sum->has_begun)
        sum->first = from;
    sum->has_begun = true;
    const double size =
        fs_dot(sum->normal, fs_cross(fs_subtract(from, sum->first), fs_subtract(to, sum->first))) /
        2;
    sum->area.size += size;
    sum->area.moment =
        fs_add_scaled(sum->area.moment, size / 3, fs_add(sum->first, fs_add(from, to)));
}

// A chord runs from where the facet's border goes down through the plane to where it comes up.
static void add_facet(outline *sum, const figure *facet)
{
    const vertex *v = facet->vertices;
    const int count = facet->count;
    for (int a = 0; a < count; a++) {
        if (!(v[a].height > 0) || v[(a + 1) % count].height > 0)
            continue;
        int last = a + 1;
        while (!(v[(last + 1) % count].height > 0))
            last++;
        add_chord(sum, crossing(v[a], v[(a + 1) % count]).position,
                  crossing(v[(last + 1) % count], v[last % count]).position);
    }
}

// No point of the face is further than the sum of its edges' bulges from the face of its corners.
static bool may_cross(const fs_element_type *type, const vertex nodes[])
{
    const int corners = type->corner_count;
    double lowest = INFINITY, highest = -INFINITY, bulges = 0;
    for (int a = 0; a < corners; a++) {
        lowest = fmin(lowest, nodes[a].height);
        highest = fmax(highest, nodes[a].height);
        if (fs_is_quadratic(type))
            bulges += fabs(nodes[corners + a].height -
                           (nodes[a].height + nodes[(a + 1) % corners].height) / 2);
    }
    return lowest <= bulges && highest > -bulges;
}

enum { DIVISIONS = 8 };

// Adds the face twice: with each edge in DIVISIONS parts, and in half as many.
static void add_curved_face(outline sums[2], const fs_element_type *type, const vertex nodes[])
{
    const bool is_triangle = type->corner_count == 3;
    const fs_vector3 *x = type->coordinates, first = fs_subtract(x[1], x[0]),
                     second = fs_subtract(x[type->corner_count - 1], x[0]);
    vertex grid[DIVISIONS + 1][DIVISIONS + 1];
    for (int i = 0; i <= DIVISIONS; i++)
        for (int j = 0; j <= DIVISIONS - is_triangle * i; j++) {
            const fs_vector3 along = fs_add_scaled(fs_scale(i, first), j, second);
            fs_basis basis;
            type->evaluate(type, fs_add_scaled(x[0], 1.0 / DIVISIONS, along), &basis);
            grid[i][j] = weighted_sum(nodes, basis.values, type->node_count);
        }
    for (int step = 1; step <= 2; step++)
        for (int i = 0, k = step; i < DIVISIONS; i += step, k += step)
            for (int j = 0, l = step; j < DIVISIONS - is_triangle * i; j += step, l += step) {
                outline *sum = &sums[step - 1];
                if (!is_triangle) {
                    add_facet(sum, &(figure){4, {grid[i][j], grid[k][j], grid[k][l], grid[i][l]}});
                    continue;
                }
                add_facet(sum, &(figure){3, {grid[i][j], grid[k][j], grid[i][l]}});
                if (k + l <= DIVISIONS)
                    add_facet(sum, &(figure){3, {grid[k][j], grid[k][l], grid[i][l]}});
            }
}

fs_region_measure fs_cut_area(const fs_mesh *mesh, const fs_plane *plane, fs_index element)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    outline sums[2] = {{plane->normal}, {plane->normal}};
    for (fs_face face = {element, 0}; face.side < type->side_count; face.side++) {
        const fs_element_side *side = &type->sides[face.side];
        fs_index nodes[FS_MAX_FACE_NODES];
        fs_face_nodes(mesh, face, nodes);
        if (!mesh->curved[element]) {
            const figure polygon = polygon_at(mesh, plane, nodes, side->corner_count);
            add_facet(&sums[0], &polygon);
            continue;
        }
        vertex vertices[FS_MAX_FACE_NODES] = {0};
        for (int a = 0; a < side->node_count; a++)
            vertices[a] = vertex_at(mesh, plane, nodes[a]);
        if (may_cross(side->type, vertices))
            add_curved_face(sums, side->type, vertices);
    }
    const fs_region_measure fine = sums[0].area, coarse = sums[1].area;
    if (!mesh->curved[element])
        return fine;
    // The facets' error falls as the square of their size, so Richardson's rule removes most of it.
    return (fs_region_measure){
        fine.size + (fine.size - coarse.size) / 3,
        fs_add_scaled(fine.moment, 1.0 / 3, fs_subtract(fine.moment, coarse.moment))};
}
