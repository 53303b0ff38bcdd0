// Finds the point of a mesh that is nearest to a position.
#include "mesh/locate.h"

#include "mesh/element/tetrahedron.h"
#include "mesh/measure.h"
#include "mesh/select/marks.h"

#include <string.h>

enum { MOST_STEPS = 60 };

static fs_index element_of(fs_element_set set, fs_index i)
{
    return set.elements ? set.elements[i] : i;
}

// A lower bound on the distance to an element.
static double distance_to_hull(const fs_mesh *mesh, fs_index element, fs_vector3 position)
{
    return fs_distance_to_bounds(fs_element_bounds(mesh, element), position);
}

// Newton's method for x(point) = position, from the given point. Returns whether it ends inside the
// element, as far as rounding can tell.
static bool invert_map(const fs_mesh *mesh, fs_index element, fs_vector3 position, double point[4])
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_vector3 origin = mesh->positions[nodes[0]];
    const int node_count = mesh->curved[element] ? 10 : 4;
    for (int step = 0; step < MOST_STEPS; step++) {
        double values[10], changes[4], largest = 0;
        fs_shape_values(node_count, point, values);
        fs_vector3 miss = fs_subtract(position, origin);
        for (int a = 1; a < node_count; a++)
            miss = fs_add_scaled(miss, -values[a], fs_subtract(mesh->positions[nodes[a]], origin));
        const fs_element_map map = fs_element_map_at(mesh, element, point);
        for (int a = 0; a < 4; a++) {
            changes[a] = fs_dot(map.gradients[a], miss);
            largest = fmax(largest, fabs(changes[a]));
        }
        if (!(fabs(map.volume) > 0))
            return false;
        bool inside = true;
        for (int a = 0; a < 4; a++) {
            // Long steps would leave the region in which a curved map can be inverted.
            point[a] += changes[a] / (mesh->curved[element] ? fmax(1, 2 * largest) : 1);
            inside &=
                point[a] >= -1e-12 - fs_position_rounding(origin) * fs_length(map.gradients[a]);
        }
        if (largest < 1e-8)
            return inside;
    }
    return false;
}

static bool contains(const fs_mesh *mesh, fs_index element, fs_vector3 position, double point[4])
{
    if (distance_to_hull(mesh, element, position) > fs_position_rounding(position))
        return false;
    for (int q = 0; q < (mesh->curved[element] ? FS_GAUSS_POINTS : 1); q++) {
        memcpy(point, FS_GAUSS_COORDINATES[q], sizeof FS_GAUSS_COORDINATES[q]);
        if (invert_map(mesh, element, position, point))
            return true;
    }
    return false;
}

// The point of a flat triangle that is nearest to the origin.
static void nearest_on_triangle(const fs_vector3 corners[3], double point[3])
{
    const fs_vector3 normal =
        fs_cross(fs_subtract(corners[1], corners[0]), fs_subtract(corners[2], corners[0]));
    bool inside = true;
    for (int a = 0; a < 3; a++) {
        const fs_vector3 from = corners[(a + 1) % 3],
                         along = fs_subtract(corners[(a + 2) % 3], from);
        point[a] = fs_dot(normal, fs_cross(from, along)) / fs_dot(normal, normal);
        inside &= point[a] >= 0;
    }
    double shortest = INFINITY;
    for (int a = 0; a < 3 && !inside; a++) {
        const fs_vector3 along = fs_subtract(corners[(a + 1) % 3], corners[a]);
        const double t = fmin(1, fmax(0, -fs_dot(corners[a], along) / fs_dot(along, along)));
        const double distance = fs_length(fs_add_scaled(corners[a], t, along));
        if (distance < shortest) {
            shortest = distance;
            point[a] = 1 - t;
            point[(a + 1) % 3] = t;
            point[(a + 2) % 3] = 0;
        }
    }
}

// The Gauss-Newton method: move towards the nearest point of the triangle that is tangent to the
// face, and halve the step whenever that leads further away.
static fs_surface_point nearest_on_face(const fs_mesh *mesh, fs_face face, fs_vector3 position)
{
    const fs_index first = fs_element_nodes(mesh, face.element)[FS_FACE_NODES[face.side][0]];
    const fs_vector3 target = fs_subtract(position, mesh->positions[first]);
    fs_surface_point best = {face, {1.0 / 3, 1.0 / 3, 1.0 / 3}, INFINITY};
    double goal[3] = {1.0 / 3, 1.0 / 3, 1.0 / 3}, share = 1;
    for (int step = 0; step < (mesh->curved[face.element] ? MOST_STEPS : 2) && share > 1e-4;
         step++) {
        double point[3];
        for (int a = 0; a < 3; a++)
            point[a] = (1 - share) * best.point[a] + share * goal[a];
        fs_vector3 tangents[2];
        const fs_vector3 miss = fs_subtract(fs_face_map_at(mesh, face, point, tangents), target);
        if (fs_length(miss) >= best.distance) {
            share /= 2;
            continue;
        }
        best = (fs_surface_point){face, {point[0], point[1], point[2]}, fs_length(miss)};
        const fs_vector3 corner =
            fs_add_scaled(fs_add_scaled(miss, -point[1], tangents[0]), -point[2], tangents[1]);
        nearest_on_triangle(
            (fs_vector3[3]){corner, fs_add(corner, tangents[0]), fs_add(corner, tangents[1])},
            goal);
    }
    return best;
}

typedef struct {
    const fs_mesh *mesh;
    fs_vector3 position;
    const uint8_t *skipped_sides; // or NULL
    fs_mesh_point inside;         // its element is -1 until one is found
    fs_surface_point outer;
} point_search;

static point_search search_for(const fs_mesh *mesh, fs_vector3 position)
{
    return (point_search){mesh, position, .inside.element = -1,
                          .outer = {.point = {1, 0, 0}, .distance = INFINITY}};
}

// Between elements the lowest id wins, so that the renumbering has no say.
static void try_inside(point_search *s, fs_index element)
{
    const int64_t *ids = s->mesh->element_ids;
    const fs_index found = s->inside.element;
    fs_mesh_point here = {.element = element};
    if (contains(s->mesh, element, s->position, here.point) &&
        (found < 0 || ids[element] < ids[found] || (ids[element] == ids[found] && element < found)))
        s->inside = here;
}

// Between faces that are as near, the first wins.
static void try_outer_faces(point_search *s, fs_index element)
{
    for (int side = 0; side < 4; side++) {
        if (s->mesh->neighbours[element][side] >= 0 ||
            (s->skipped_sides && s->skipped_sides[element] >> side & 1) ||
            distance_to_hull(s->mesh, element, s->position) > s->outer.distance)
            continue;
        const fs_surface_point found =
            nearest_on_face(s->mesh, (fs_face){element, side}, s->position);
        if (found.distance < s->outer.distance ||
            (found.distance == s->outer.distance && element < s->outer.face.element))
            s->outer = found;
    }
}

static double distance_to_box(const void *context, fs_bounds box)
{
    return fs_distance_to_bounds(box, ((const point_search *)context)->position);
}

static double try_inside_run(void *context, fs_index run)
{
    point_search *s = context;
    for (fs_index e = run * FS_RUN; e < fs_run_end(run, s->mesh->element_count); e++)
        try_inside(s, e);
    return fs_position_rounding(s->position);
}

static double try_outer_faces_of_run(void *context, fs_index run)
{
    point_search *s = context;
    for (fs_index e = run * FS_RUN; e < fs_run_end(run, s->mesh->element_count); e++)
        try_outer_faces(s, e);
    return s->outer.distance;
}

fs_surface_point fs_locate_on_surface(const fs_mesh *mesh, fs_vector3 position,
                                      const uint8_t *skipped_sides)
{
    point_search s = search_for(mesh, position);
    s.skipped_sides = skipped_sides;
    fs_search_runs(mesh, INFINITY, (fs_run_search){distance_to_box, try_outer_faces_of_run, &s});
    return s.outer;
}

static fs_mesh_point as_mesh_point(fs_surface_point outer)
{
    fs_mesh_point found = {.element = outer.face.element, .distance = outer.distance};
    for (int a = 0; a < 3; a++)
        found.point[FS_FACE_NODES[outer.face.side][a]] = outer.point[a];
    return found;
}

fs_mesh_point fs_locate_among(const fs_mesh *mesh, fs_element_set set, fs_vector3 position)
{
    point_search s = search_for(mesh, position);
    for (fs_index i = 0; i < set.count; i++)
        try_inside(&s, element_of(set, i));
    if (s.inside.element >= 0)
        return s.inside;
    for (fs_index i = 0; i < set.count; i++)
        try_outer_faces(&s, element_of(set, i));
    return as_mesh_point(s.outer);
}

fs_mesh_point fs_mesh_locate(const fs_mesh *mesh, fs_vector3 position)
{
    point_search s = search_for(mesh, position);
    fs_search_runs(mesh, fs_position_rounding(position),
                   (fs_run_search){distance_to_box, try_inside_run, &s});
    return s.inside.element >= 0 ? s.inside
                                 : as_mesh_point(fs_locate_on_surface(mesh, position, NULL));
}

fs_vector3 fs_mesh_point_position(const fs_mesh *mesh, fs_index element, const double point[])
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_vector3 origin = mesh->positions[nodes[0]];
    const int node_count = mesh->curved[element] ? 10 : 4;
    double shapes[FS_MAX_ELEMENT_NODES];
    fs_shape_values(node_count, point, shapes);
    fs_vector3 offset = {0};
    for (int a = 1; a < node_count; a++)
        offset = fs_add_scaled(offset, shapes[a], fs_subtract(mesh->positions[nodes[a]], origin));
    return fs_add(origin, offset);
}

// By the sphere around the hull.
static bool is_near_line(const fs_mesh *mesh, fs_index element, fs_vector3 from, fs_vector3 along)
{
    const fs_bounds hull = fs_element_bounds(mesh, element);
    const fs_vector3 diagonal = fs_subtract(hull.upper, hull.lower),
                     centre = fs_add_scaled(fs_subtract(hull.lower, from), 0.5, diagonal);
    const double share = fs_dot(centre, along) / fs_dot(along, along);
    const fs_vector3 miss = fs_add_scaled(centre, -FS_MAX(0, FS_MIN(share, 1)), along);
    return fs_length(miss) <= (0.5 + 1.0 / 3) * fs_length(diagonal);
}

fs_status fs_elements_near_line(fs_pool *pool, const fs_mesh *mesh, fs_vector3 from, fs_vector3 to,
                                fs_element_set *near, fs_error *error)
{
    FS_SCRATCH(scratch);
    bool *is_near = FS_NEW(&scratch, bool, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        is_near[element] = is_near_line(mesh, element, from, fs_subtract(to, from));
    return fs_list_flags(pool, is_near, mesh->element_count, &near->elements, &near->count, error);
}
