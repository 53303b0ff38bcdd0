// Finds the point of a mesh that is nearest to a position.
#include "mesh/locate.h"

#include "mesh/box_tree.h"
#include "mesh/element/map.h"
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

// The type whose shape functions give the element's geometry.
static const fs_element_type *geometric_type(const fs_mesh *mesh, fs_index element)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    return mesh->curved[element] ? type : fs_type(type->linear);
}

// From the element's corner 0, which keeps the digits of a part far from the origin.
static fs_vector3 offset_at(const fs_mesh *mesh, fs_index element, fs_vector3 coordinates)
{
    const fs_element_type *type = geometric_type(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    fs_basis basis;
    type->evaluate(type, coordinates, &basis);
    fs_vector3 offset = {0};
    for (int a = 1; a < type->node_count; a++)
        offset = fs_add_scaled(offset, basis.values[a],
                               fs_subtract(mesh->positions[nodes[a]], mesh->positions[nodes[0]]));
    return offset;
}

// The slope, along the reference coordinates, of the linear function that is 0 on a side and 1 at
// the corner furthest from it.
static fs_vector3 depth_slope(const fs_element_type *type, const fs_element_side *side)
{
    const fs_vector3 *x = type->coordinates, origin = x[side->nodes[0]];
    const fs_vector3 inward =
        fs_cross(fs_subtract(x[side->nodes[2]], origin), fs_subtract(x[side->nodes[1]], origin));
    double deepest = 0;
    for (int a = 0; a < type->corner_count; a++)
        deepest = fmax(deepest, fs_dot(inward, fs_subtract(x[a], origin)));
    return fs_scale(1 / deepest, inward);
}

// Newton's method for x(point) = position, from the given reference coordinates. Returns whether it
// ends inside the element, as far as rounding can tell.
static bool invert_map(const fs_mesh *mesh, fs_index element, fs_vector3 position, fs_vector3 at,
                       double point[])
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_vector3 origin = mesh->positions[fs_element_nodes(mesh, element)[0]];
    fs_vector3 slopes[FS_MAX_SIDES];
    for (int side = 0; side < type->side_count; side++)
        slopes[side] = depth_slope(type, &type->sides[side]);
    for (int step = 0; step < MOST_STEPS; step++) {
        fs_point_at_coordinates(type, at, point);
        const fs_element_map map = fs_element_map_at(mesh, element, point);
        if (!(fabs(map.volume) > 0))
            return false;
        const fs_vector3 miss =
            fs_subtract(fs_subtract(position, origin), offset_at(mesh, element, at));
        const fs_vector3 change = {fs_dot(map.gradients[1], miss), fs_dot(map.gradients[2], miss),
                                   fs_dot(map.gradients[3], miss)};
        double largest = 0;
        for (int side = 0; side < type->side_count; side++)
            largest = fmax(largest, fabs(fs_dot(slopes[side], change)));
        // Long steps would leave the region in which a curved map can be inverted.
        at = fs_add_scaled(at, mesh->curved[element] ? 1 / fmax(1, 2 * largest) : 1, change);
        if (largest >= 1e-8)
            continue;
        bool inside = true;
        for (int side = 0; side < type->side_count; side++) {
            const fs_vector3 on_side = type->coordinates[type->sides[side].nodes[0]];
            inside &= fs_dot(slopes[side], fs_subtract(at, on_side)) >=
                      -1e-12 - fs_position_rounding(origin) *
                                   fs_length(fs_spatial_gradient(&map, slopes[side]));
        }
        fs_point_at_coordinates(type, at, point);
        return inside;
    }
    return false;
}

static bool contains(const fs_mesh *mesh, fs_index element, fs_vector3 position, double point[])
{
    if (distance_to_hull(mesh, element, position) > fs_position_rounding(position))
        return false;
    const fs_quadrature starts = fs_type(fs_element_type_of(mesh, element)->linear)->gauss;
    for (int q = 0; q < (mesh->curved[element] ? starts.count : 1); q++)
        if (invert_map(mesh, element, position, starts.points[q].coordinates, point))
            return true;
    return false;
}

// The point nearest to the origin of a flat face, x = start + sum of coordinate times tangent.
static void nearest_on_flat_face(const fs_element_type *type, fs_vector3 start,
                                 const fs_vector3 tangents[2], double point[])
{
    const int count = type->corner_count;
    const fs_vector3 normal = fs_cross(tangents[0], tangents[1]);
    const double inverse = 1 / fs_dot(normal, normal);
    fs_point_at_coordinates(type,
                            (fs_vector3){inverse * fs_dot(normal, fs_cross(tangents[1], start)),
                                         inverse * fs_dot(normal, fs_cross(start, tangents[0]))},
                            point);
    bool inside = true;
    fs_vector3 corners[FS_MAX_FACE_CORNERS];
    for (int a = 0; a < count; a++) {
        inside &= point[a] >= 0;
        corners[a] = fs_add_scaled(fs_add_scaled(start, type->coordinates[a].x, tangents[0]),
                                   type->coordinates[a].y, tangents[1]);
    }
    double shortest = INFINITY;
    for (int a = 0; a < count && !inside; a++) {
        const fs_vector3 along = fs_subtract(corners[(a + 1) % count], corners[a]);
        const double t = fmin(1, fmax(0, -fs_dot(corners[a], along) / fs_dot(along, along)));
        const double distance = fs_length(fs_add_scaled(corners[a], t, along));
        if (distance < shortest) {
            shortest = distance;
            memset(point, 0, (size_t)count * sizeof *point);
            point[a] = 1 - t;
            point[(a + 1) % count] = t;
        }
    }
}

// The Gauss-Newton method: move towards the nearest point of the flat face that is tangent to this
// one, and halve the step whenever that leads further away.
static fs_surface_point nearest_on_face(const fs_mesh *mesh, fs_face face, fs_vector3 position)
{
    const fs_element_side *side = fs_side_of(mesh, face);
    const fs_index first = fs_element_nodes(mesh, face.element)[side->nodes[0]];
    const fs_vector3 target = fs_subtract(position, mesh->positions[first]);
    fs_surface_point best = {face, .distance = INFINITY}, goal = best;
    fs_centre_point(side->type, best.point);
    fs_centre_point(side->type, goal.point);
    double share = 1;
    for (int step = 0; step < (mesh->curved[face.element] ? MOST_STEPS : 2) && share > 1e-4;
         step++) {
        fs_surface_point next = {face};
        for (int a = 0; a < side->corner_count; a++)
            next.point[a] = (1 - share) * best.point[a] + share * goal.point[a];
        const fs_vector3 at = fs_reference_coordinates(side->type, next.point);
        if (share < 1)
            fs_point_at_coordinates(side->type, at, next.point);
        fs_vector3 tangents[2];
        const fs_vector3 miss =
            fs_subtract(fs_face_map_at(mesh, face, next.point, tangents), target);
        next.distance = fs_length(miss);
        if (next.distance >= best.distance) {
            share /= 2;
            continue;
        }
        best = next;
        nearest_on_flat_face(
            side->type, fs_add_scaled(fs_add_scaled(miss, -at.x, tangents[0]), -at.y, tangents[1]),
            tangents, goal.point);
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
    for (int side = 0; side < FS_MAX_SIDES; side++) {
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

fs_mesh_point fs_locate_among(const fs_mesh *mesh, fs_element_set set, fs_vector3 position)
{
    point_search s = search_for(mesh, position);
    for (fs_index i = 0; i < set.count; i++)
        try_inside(&s, element_of(set, i));
    if (s.inside.element >= 0)
        return s.inside;
    for (fs_index i = 0; i < set.count; i++)
        try_outer_faces(&s, element_of(set, i));
    return fs_point_in_element(mesh, s.outer);
}

fs_mesh_point fs_mesh_locate(const fs_mesh *mesh, fs_vector3 position)
{
    point_search s = search_for(mesh, position);
    fs_search_runs(mesh, fs_position_rounding(position),
                   (fs_run_search){distance_to_box, try_inside_run, &s});
    return s.inside.element >= 0
               ? s.inside
               : fs_point_in_element(mesh, fs_locate_on_surface(mesh, position, NULL));
}

fs_vector3 fs_mesh_point_position(const fs_mesh *mesh, fs_index element, const double point[])
{
    const fs_vector3 at = fs_reference_coordinates(fs_element_type_of(mesh, element), point);
    return fs_add(mesh->positions[fs_element_nodes(mesh, element)[0]],
                  offset_at(mesh, element, at));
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
