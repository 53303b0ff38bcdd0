#include "mesh/select/boundary.h"

#include "mesh/measure.h"
#include "mesh/select/place.h"

// A margin is at most this share of the root of the area that it encloses, and that area is at
// least this share of all that lies inside the shape.
static const double WIDEST_MARGIN = 0.125, LEAST_ENCLOSED = 1.0 / 3;
// The cosine between a bound and a face that runs along it.
static const double PARALLEL = 0.9;
// How far a quadratic face may lie off the true surface, as a share of its size.
static const double FACETING = 2e-3;
enum { FEWEST_HALVINGS = 3, MOST_HALVINGS = 9, SAMPLES_ACROSS = 16 };

static fs_vector3 outward(const fs_bound *bound, fs_vector3 position)
{
    const fs_vector3 offset = fs_subtract(position, bound->origin);
    return bound->kind == FS_PLANE_BOUND
               ? bound->axis
               : fs_add_scaled(offset, -fs_dot(offset, bound->axis), bound->axis);
}

double fs_distance_beyond(const fs_bound *bound, fs_vector3 position)
{
    return (bound->kind == FS_PLANE_BOUND
                ? fs_dot(fs_subtract(position, bound->origin), bound->axis)
                : fs_length(outward(bound, position))) -
           bound->radius;
}

static void add_slab(fs_boundary *boundary, const fs_vector3 *ends, fs_vector3 axis, double span)
{
    const double sign = fs_dot(fs_subtract(ends[1], ends[0]), axis) < 0 ? -1 : 1;
    for (int end = 0; end < 2; end++)
        boundary->items[boundary->count++] =
            (fs_bound){FS_PLANE_BOUND, ends[end], fs_scale(end ? sign : -sign, axis), 0, span};
}

fs_boundary fs_boundary_of(const fs_mesh *mesh, const fs_place *place)
{
    fs_boundary boundary = {0};
    const fs_vector3 diagonal = fs_subtract(place->box[1], place->box[0]),
                     *ends = place->cylinder_ends, along = fs_subtract(ends[1], ends[0]);
    if (place->in_sphere)
        boundary.items[boundary.count++] =
            (fs_bound){FS_SPHERE_BOUND, place->sphere_centre, .radius = place->sphere_radius,
                       2 * place->sphere_radius};
    if (place->in_cylinder) {
        boundary.items[boundary.count++] =
            (fs_bound){FS_CYLINDER_BOUND, ends[0], fs_unit(along), place->cylinder_radius,
                       2 * place->cylinder_radius};
        add_slab(&boundary, ends, fs_unit(along),
                 fmax(fs_length(along), 2 * place->cylinder_radius));
    }
    for (int axis = 0; place->in_box && axis < 3; axis++)
        add_slab(&boundary, place->box, (fs_vector3){axis == 0, axis == 1, axis == 2},
                 fmax(fabs(diagonal.x), fmax(fabs(diagonal.y), fabs(diagonal.z))));
    const double widening = fs_place_tolerance(mesh, place) - fs_default_tolerance(mesh);
    for (fs_bound *bound = boundary.items; bound < boundary.items + boundary.count; bound++) {
        bound->radius += widening;
        bound->span += 2 * widening;
    }
    return boundary;
}

bool fs_may_reach(const fs_boundary *boundary, fs_vector3 centre, double radius)
{
    for (int i = 0; i < boundary->count; i++)
        if (fs_distance_beyond(&boundary->items[i], centre) > radius)
            return false;
    return true;
}

typedef struct {
    const fs_mesh *mesh;
    const fs_boundary *boundary;
    const fs_bound *bound;
    fs_selection_kind kind;
    double spacing; // of the samples
    fs_face face;
    fs_vector3 origin; // of the face
    double face_size;
    double area, area_along, volume_along; // inside; along the bound; between that and the bound
} survey;

// Elements have a margin only beyond the end of their solid: a bound under the surface takes a
// skin.
static bool runs_along(const survey *s, fs_vector3 position, fs_vector3 normal)
{
    const fs_vector3 out = outward(s->bound, position);
    const bool is_two_sided =
        s->kind != FS_SELECT_ELEMENTS || s->mesh->neighbours[s->face.element][s->face.side] >= 0;
    const double product = fs_dot(normal, out);
    return (is_two_sided ? fabs(product) : product) > PARALLEL * fs_length(normal) * fs_length(out);
}

// Of the triangle with a corner at (u, v) and sides of `step`, which is negative if it is inverted.
// NOLINTNEXTLINE(misc-no-recursion)
static void sample(survey *s, double u, double v, double step, int halvings)
{
    const double point[FS_MAX_FACE_CORNERS] = {1 - u - v - 2 * step / 3, u + step / 3,
                                               v + step / 3},
                 size = fabs(step) * s->face_size;
    fs_vector3 tangents[2];
    const fs_vector3 position =
        fs_add(s->origin, fs_face_map_at(s->mesh, s->face, point, tangents));
    if (!fs_may_reach(s->boundary, position, size))
        return;
    if (halvings < FEWEST_HALVINGS || (halvings < MOST_HALVINGS && size > s->spacing)) {
        const double half = step / 2;
        sample(s, u, v, half, halvings + 1);
        sample(s, u + half, v, half, halvings + 1);
        sample(s, u, v + half, half, halvings + 1);
        sample(s, u + half, v + half, -half, halvings + 1);
    } else if (fs_may_reach(s->boundary, position, FACETING * s->face_size)) {
        const fs_vector3 normal = fs_face_normal(s->mesh, s->face, point);
        const double area = step * step * fs_length(normal);
        s->area += area;
        if (runs_along(s, position, normal)) {
            s->area_along += area;
            s->volume_along -= area * fs_distance_beyond(s->bound, position);
        }
    }
}

fs_bound_role fs_find_role(const fs_mesh *mesh, const fs_boundary *boundary, const fs_bound *bound,
                           fs_selection_kind kind, const fs_face faces[], fs_index count)
{
    survey s = {mesh, boundary, bound, kind, bound->span / SAMPLES_ACROSS};
    for (fs_index k = 0; k < count; k++) {
        const fs_index *nodes = fs_element_nodes(mesh, faces[k].element);
        const fs_vector3 *x = mesh->positions;
        s.face = faces[k];
        s.origin = x[nodes[fs_side_of(mesh, s.face)->nodes[0]]];
        s.face_size = 0;
        for (int a = 0; a < 3; a++)
            s.face_size = fmax(
                s.face_size,
                fs_length(fs_subtract(x[nodes[fs_side_of(mesh, s.face)->nodes[a]]],
                                      x[nodes[fs_side_of(mesh, s.face)->nodes[(a + 1) % 3]]])));
        sample(&s, 0, 0, 1, 0);
    }
    return (fs_bound_role){
        s.area, s.area_along > (kind == FS_SELECT_ELEMENTS ? 0 : LEAST_ENCLOSED * s.area) &&
                    s.volume_along <= WIDEST_MARGIN * s.area_along * sqrt(s.area_along)};
}
