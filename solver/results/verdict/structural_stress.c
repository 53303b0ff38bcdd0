// The stress is extrapolated along the surface, in a straight line through two points, as the
// hot-spot stress of a weld is: at 0.4 t and t from the singularity, for a thickness t. On a coarse
// mesh the points move outwards, clear of the elements that the singularity spoils. Where a face is
// too narrow for them, the stress is linearised over the section under it.
#include "solver/results/verdict/structural_stress.h"

#include "mesh/measure.h"
#include "mesh/select/edge_kind.h"
#include "mesh/select/edge_side.h"
#include "mesh/topology.h"
#include "mesh/walk.h"
#include "solver/results/recovery/singularities.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/verdict/section_fit.h"

static const double NEAR_SHARE = 0.4;

// In elements, from the singularity to the first point and from there to the second.
static const double CLEARANCE = 1.5;

// A point load spoils a second layer of elements too, but not the far side of the wall.
static const double POINT_REACH = 2.5, DEEPEST_REACH = 0.7;

// Walks start this far from the ends of an edge, so as not to run along another.
static const double INSET = 0.02;

// A way out from a singularity, over the surface.
typedef struct {
    fs_surface_point start;
    fs_vector3 direction;
    double element_size, thickness;
} ray;

typedef struct {
    fs_stress stress;
    double value, error;
} estimate;

static bool ends_walk(const void *context, fs_face face, fs_face next, fs_index a, fs_index b)
{
    const fs_step *step = context;
    return !fs_meet_smoothly(step->model->mesh, face, next, a, b) ||
           fs_singularity_along(step, face, next, a, b) != FS_SMOOTH;
}

static fs_surface_point walk(const fs_singular_field *f, const ray *along, double length)
{
    return fs_walk_on_surface(f->step->model->mesh, along->start, along->direction, length,
                              ends_walk, f->step);
}

static double von_mises_of(const fs_stress *stress)
{
    return fs_stress_invariants_of(stress).von_mises;
}

static estimate sample(const fs_singular_field *f, fs_mesh_point at)
{
    const fs_index *points =
        fs_element_points(f->step->model->mesh, &f->results->points, at.element);
    estimate found = {fs_recovered_stress_at(f->step->model, f->results, &at)};
    found.value = von_mises_of(&found.stress);
    for (int a = 0; a < fs_element_type_of(f->step->model->mesh, at.element)->corner_count; a++)
        found.error += at.point[a] * f->errors[points[a]];
    return found;
}

static bool touches_singularity(const fs_singular_field *f, fs_face face)
{
    fs_index corners[FS_MAX_FACE_CORNERS];
    for (int a = 0, count = fs_face_corners(f->step->model->mesh, face, corners); a < count; a++)
        if (f->singularities[corners[a]] != FS_SMOOTH)
            return true;
    return false;
}

// False where the face is too narrow.
static bool extrapolate(const fs_singular_field *f, const ray *along, estimate *found)
{
    const double size = along->element_size,
                 first = fmax(NEAR_SHARE * along->thickness, CLEARANCE * size);
    fs_surface_point end = walk(f, along, fmax(along->thickness, first + CLEARANCE * size));
    if (touches_singularity(f, end.face)) // another one, across the face
        end = walk(f, along, fmax(end.distance - size, 0));
    if (end.distance < fmax(first + size / 2, 1.25 * first))
        return false;
    const estimate near =
                       sample(f, fs_point_in_element(f->step->model->mesh, walk(f, along, first))),
                   far = sample(f, fs_point_in_element(f->step->model->mesh, end));
    found->stress = fs_stress_between(&near.stress, &far.stress, first / (first - end.distance));
    found->value = von_mises_of(&found->stress);
    found->error = (near.error + far.error) / 2 + fabs(found->value - near.value) / 4;
    return true;
}

static fs_vector3 position_of(const fs_mesh *mesh, fs_surface_point on_face)
{
    return fs_mesh_point_position(mesh, on_face.face.element,
                                  fs_point_in_element(mesh, on_face).point);
}

// Of the section a little way along the ray, and square to it.
static bool fit_section(const fs_singular_field *f, const ray *along, fs_section_fit *fit)
{
    const fs_surface_point top = walk(f, along, walk(f, along, along->element_size).distance / 2);
    return fs_fit_section(f->step->model, f->results, f->errors,
                          &(fs_plane){position_of(f->step->model->mesh, top), along->direction},
                          top.face.element, 2 * along->thickness, fit);
}

// In a neck the sides hold the material together, which lowers its von Mises stress; the stress
// across the section counts all the same. Errors of either sign cancel over it, unless one long
// element spans the member and misses how its moment grows towards the end.
static estimate linearised(const fs_mesh *mesh, const fs_section_fit *fit, const ray *along)
{
    const fs_stress stress = fs_fitted_stress(fit, position_of(mesh, along->start));
    const double normal = fs_dot(along->direction, fs_traction(&stress, along->direction));
    const bool may_span = !fs_is_tetrahedron(fs_element_type_of(mesh, along->start.face.element)) &&
                          along->element_size > 2 * along->thickness;
    return (estimate){stress, fmax(von_mises_of(&stress), fabs(normal)),
                      fit->error / (may_span ? 1 : 3)};
}

// The two sides of a line have stresses of their own: the higher counts, and the thinner sets the
// reach.
static void add_side(estimate side, const ray *along, fs_vector3 line, fs_structural_stress *onto)
{
    const fs_stress across = fs_stress_across(&side.stress, line);
    if (side.value >= onto->von_mises) {
        onto->von_mises = side.value;
        onto->coarseness = along->element_size / along->thickness;
    }
    onto->highest = fmax(onto->highest, side.value + side.error);
    onto->across = fmax(onto->across, fmin(von_mises_of(&across), side.value));
    onto->reach = fmin(onto->is_estimated ? onto->reach : INFINITY, NEAR_SHARE * along->thickness);
    onto->is_estimated = true;
}

// All ways to a point should agree, so the most accurate counts.
static void add_way(estimate way, const ray *along, fs_structural_stress *onto)
{
    if (!onto->is_estimated || way.error < onto->highest - onto->von_mises) {
        onto->von_mises = onto->across = way.value;
        onto->highest = way.value + way.error;
        onto->coarseness = along->element_size / along->thickness;
    }
    const double reach = fmin(POINT_REACH * along->element_size, DEEPEST_REACH * along->thickness);
    onto->reach = fmax(onto->reach, fmax(reach, NEAR_SHARE * along->thickness));
    onto->is_estimated = true;
}

static double distance_between(const fs_mesh *mesh, fs_index a, fs_index b)
{
    return fs_length(fs_subtract(mesh->positions[a], mesh->positions[b]));
}

// From a point of the edge a-b, squarely into the face.
static ray ray_from_edge(const fs_mesh *mesh, fs_face face, fs_index a, fs_index b, double share)
{
    fs_index corners[FS_MAX_FACE_CORNERS];
    const int count = fs_face_corners(mesh, face, corners);
    ray made = {{face}, fs_edge_side_at(mesh, face, a, b).away};
    for (int k = 0; k < count; k++) {
        const fs_index own = corners[k], next = corners[(k + 1) % count];
        made.start.point[k] = own == a ? 1 - share : own == b ? share : 0;
        if ((own == a || own == b) != (next == a || next == b)) // an edge that leads away
            made.element_size = fmax(made.element_size, distance_between(mesh, own, next));
    }
    return made;
}

static fs_index point_of(const fs_singular_field *f, fs_face face, int place)
{
    return fs_element_points(f->step->model->mesh, &f->results->points,
                             face.element)[fs_side_of(f->step->model->mesh, face)->nodes[place]];
}

static void survey_edge(const fs_singular_field *f, fs_face face, int edge,
                        fs_structural_stress found[])
{
    const fs_mesh *mesh = f->step->model->mesh;
    fs_index nodes[FS_MAX_FACE_NODES];
    const int corners = fs_side_of(mesh, face)->corner_count,
              count = fs_face_nodes(mesh, face, nodes) > corners ? 3 : 2; // the edge's nodes
    const fs_index a = nodes[edge], b = nodes[(edge + 1) % corners];
    if (f->singularities[a] == FS_SMOOTH || f->singularities[b] == FS_SMOOTH)
        return;
    const fs_face next = fs_outer_face_across(mesh, face, a, b);
    if (fs_singularity_along(f->step, face, next, a, b) == FS_SMOOTH)
        return;
    const int places[3] = {edge, (edge + 1) % corners, corners + edge};
    for (int k = 0; k < count; k++) {
        fs_structural_stress *on_line = &found[point_of(f, face, places[k])];
        on_line->is_on_line = true;
        on_line->meets_idealisation |=
            fs_is_corner_of_part(f->singularities[a]) != fs_is_corner_of_part(f->singularities[b]);
    }
    if (fs_face_is_marked(f->step, face))
        return;
    double thickness = fs_thickness_under(mesh, face);
    if (fs_face_is_marked(f->step, next)) { // a small clamp disturbs no more than its own width
        const ray over_clamp = ray_from_edge(mesh, next, a, b, 0.5);
        thickness = walk(f, &over_clamp, thickness).distance;
    }
    const double shares[3] = {INSET, 1 - INSET, 0.5};
    fs_section_fit fit;
    bool is_fitted = false;
    for (int k = count - 1; k >= 0; k--) {
        ray along = ray_from_edge(mesh, face, a, b, shares[k]);
        along.thickness = thickness;
        estimate side;
        if (!extrapolate(f, &along, &side)) {
            is_fitted = is_fitted || fit_section(f, &along, &fit);
            side = is_fitted ? linearised(mesh, &fit, &along)
                             : sample(f, fs_point_in_element(f->step->model->mesh, along.start));
        }
        add_side(side, &along, fs_unit(fs_subtract(mesh->positions[b], mesh->positions[a])),
                 &found[point_of(f, face, places[k])]);
    }
}

// From a singular node that is on no singular line, through the middle of the face.
static void survey_node(const fs_singular_field *f, fs_face face, int place,
                        fs_structural_stress found[])
{
    const fs_mesh *mesh = f->step->model->mesh;
    fs_index nodes[FS_MAX_FACE_NODES];
    fs_face_nodes(mesh, face, nodes);
    if (f->singularities[nodes[place]] == FS_SMOOTH || found[point_of(f, face, place)].is_on_line ||
        fs_face_is_marked(f->step, face))
        return;
    ray along = {{face}};
    const int corners = fs_side_of(mesh, face)->corner_count;
    along.start.point[place % corners] = place < corners ? 1 : 0.5;
    along.start.point[(place + 1) % corners] = place < corners ? 0 : 0.5;
    for (int k = 0; k < corners; k++) {
        along.direction =
            fs_add_scaled(along.direction, 1 - corners * along.start.point[k],
                          fs_subtract(mesh->positions[nodes[k]], mesh->positions[nodes[0]]));
        along.element_size =
            fmax(along.element_size, distance_between(mesh, nodes[k], nodes[(k + 1) % corners]));
    }
    along.direction = fs_unit(along.direction);
    double depth = INFINITY;
    fs_face beside;
    for (fs_index cursor = 0;
         fs_next_outer_face_at(mesh, fs_node_corner(mesh, nodes[place]), &cursor, &beside);)
        depth = fmin(depth, fs_thickness_under(mesh, beside));
    along.thickness = walk(f, &along, depth).distance;
    estimate way;
    if (extrapolate(f, &along, &way))
        add_way(way, &along, &found[point_of(f, face, place)]);
}

void fs_find_structural_stresses(const fs_singular_field *field, fs_structural_stress found[])
{
    const fs_mesh *mesh = field->step->model->mesh;
    for (int pass = 0; pass < 2; pass++)
        for (fs_index element = 0; element < mesh->element_count; element++)
            for (fs_face face = {element, 0}; face.side < FS_MAX_SIDES; face.side++) {
                if (mesh->neighbours[element][face.side] >= 0)
                    continue;
                const fs_element_side *side = fs_side_of(mesh, face);
                for (int k = 0; k < (pass ? side->node_count : side->corner_count); k++)
                    (pass ? survey_node : survey_edge)(field, face, k, found);
            }
}
