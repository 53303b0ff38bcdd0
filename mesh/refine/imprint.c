#include "mesh/refine/imprint.h"

#include "mesh/measure.h"
#include "mesh/refine/halving.h"
#include "mesh/refine/sliding.h"
#include "mesh/select/place.h"
#include "mesh/topology.h"

static void release_step(fs_imprint_step *s)
{
    fs_pool_release(&s->pool);
}

#define STEP(name) fs_imprint_step name __attribute__((cleanup(release_step))) = {0}

static fs_status begin_step(fs_imprints *imprints, fs_imprint_step *s, fs_error *error)
{
    const fs_mesh *mesh = imprints->first->mesh;
    *s = (fs_imprint_step){.imprints = imprints, mesh, fs_default_tolerance(mesh)};
    s->plan.cuts = FS_NEW(&s->pool, double, mesh->node_count - mesh->corner_count);
    s->plan.shifts = FS_NEW(&s->pool, fs_vector3, mesh->corner_count);
    s->is_in_rest = FS_NEW(&s->pool, bool, mesh->node_count);
    FS_CHECK_MEMORY(&s->pool, error);
    return FS_OK;
}

// A faulty region selects nothing here, and the model refuses it later.
static fs_status select_region(fs_imprint_step *s, const fs_region *region, fs_selection_kind kind,
                               fs_error *error)
{
    fs_warnings early = {0}; // the model gives them
    const fs_status status = fs_select(&s->pool, s->mesh, region, kind, &s->rest, &early, error);
    fs_pool_release(&early.pool);
    if (status != FS_BAD_INPUT)
        FS_TRY(status);
    for (fs_index i = 0; i < s->rest.node_count; i++)
        s->is_in_rest[s->rest.nodes[i]] = true;
    for (fs_index i = 0; i < s->rest.element_count; i++)
        for (int a = 0; a < s->mesh->nodes_per_element; a++)
            s->is_in_rest[fs_element_nodes(s->mesh, s->rest.elements[i])[a]] = true;
    return FS_OK;
}

static fs_status select_rest(fs_imprint_step *s, fs_place place, fs_selection_kind kind,
                             fs_error *error)
{
    place.in_box = place.in_sphere = place.in_cylinder = place.is_near = false;
    return select_region(s, &(fs_region){1, &place}, kind, error);
}

static fs_status end_step(const fs_imprint_step *s, fs_error *error)
{
    if (!s->is_planned)
        return FS_OK;
    fs_imprints *imprints = s->imprints;
    imprints->has_changed = true;
    const int next = s->mesh == &imprints->meshes[0];
    fs_mesh *cut = &imprints->meshes[next], *old = &imprints->meshes[1 - next];
    FS_TRY(fs_recut(imprints->first, &s->plan, cut, error));
    fs_pool_release(&old->pool);
    *old = (fs_mesh){0};
    return fs_make_first_mesh(&cut->pool, cut, imprints->first, error);
}

// Cuts as planned, unless that would flatten curved elements. Those are halved instead, which makes
// them straighter, and the cut is put off.
static fs_status cut_or_halve(fs_imprint_step *s, fs_error *error)
{
    const fs_mesh *mesh = s->mesh;
    bool *is_flattened = FS_NEW(&s->pool, bool, mesh->element_count), halves = false;
    FS_CHECK_MEMORY(&s->pool, error);
    if (s->is_planned && !s->imprints->must_cut)
        FS_TRY(fs_find_flattened(s->imprints->first, &s->plan, is_flattened, error));
    for (fs_index element = 0; element < mesh->element_count; element++)
        halves |= is_flattened[element];
    if (halves)
        fs_halve_instead(s, is_flattened);
    s->is_put_off = halves;
    return end_step(s, error);
}

// As a share of the edge, or 0 unless its ends lie on either side.
static double find_crossing(const fs_imprint_step *s, const fs_bound *bound, const fs_index ends[2])
{
    const double first = fs_distance_beyond(bound, s->mesh->positions[ends[0]]),
                 last = fs_distance_beyond(bound, s->mesh->positions[ends[1]]);
    if (fmin(first, last) >= -s->tolerance || fmax(first, last) <= s->tolerance)
        return 0;
    double share = 0.5;
    for (int halvings = 2; halvings < DBL_MANT_DIG; halvings++) {
        const fs_first_place place = fs_place_on_edge(ends, share);
        const double height =
            fs_distance_beyond(bound, fs_position_of_place(s->imprints->first, &place));
        share += ldexp((height > 0) == (first > 0) ? 1 : -1, -halvings);
    }
    return share;
}

static bool touches(const fs_imprint_step *s, const fs_boundary *boundary, fs_index element)
{
    for (const fs_bound *bound = boundary->items; bound < boundary->items + boundary->count;
         bound++) {
        double lowest = INFINITY;
        for (int a = 0; a < s->mesh->nodes_per_element; a++)
            lowest =
                fmin(lowest, fs_distance_beyond(
                                 bound, s->mesh->positions[fs_element_nodes(s->mesh, element)[a]]));
        if (lowest > s->tolerance)
            return false;
    }
    return true;
}

static fs_status cut_along(fs_imprint_step *s, const fs_boundary *boundary, const fs_bound *bound,
                           fs_error *error)
{
    const fs_mesh *mesh = s->mesh;
    for (fs_index element = 0; element < mesh->element_count; element++) {
        if (!touches(s, boundary, element))
            continue;
        for (int a = 4; a < mesh->nodes_per_element; a++) {
            const fs_index middle = fs_element_nodes(mesh, element)[a],
                           edge = middle - mesh->corner_count;
            if (s->is_in_rest[middle] && s->plan.cuts[edge] == 0)
                s->plan.cuts[edge] = find_crossing(s, bound, mesh->edge_ends[edge]);
            s->is_planned |= s->plan.cuts[edge] > 0;
        }
    }
    fs_slide_corners(s);
    FS_APPEND(&s->imprints->pool, error, s->imprints->bounds, *bound);
    return cut_or_halve(s, error);
}

// The faces of the geometry on the elements that the other conditions select.
static fs_status list_faces_of_rest(fs_imprint_step *s, fs_error *error)
{
    s->rest.faces = FS_NEW(&s->pool, fs_face, 4 * (size_t)s->rest.element_count);
    FS_CHECK_MEMORY(&s->pool, error);
    for (fs_index k = 0; k < 4 * s->rest.element_count; k++) {
        const fs_face face = {s->rest.elements[k / 4], k % 4};
        fs_first_place place = {3};
        double weights[3];
        fs_face_corners(s->mesh, face, place.corners);
        if (fs_patch_at(s->imprints->first, &place, weights))
            s->rest.faces[s->rest.face_count++] = face;
    }
    return FS_OK;
}

static fs_status find_roles(fs_imprints *imprints, const fs_place *place, fs_selection_kind kind,
                            const fs_boundary *boundary, fs_bound_role roles[], fs_error *error)
{
    STEP(s);
    FS_TRY(begin_step(imprints, &s, error));
    FS_TRY(select_rest(&s, *place, kind, error));
    if (kind == FS_SELECT_ELEMENTS)
        FS_TRY(list_faces_of_rest(&s, error));
    for (int i = 0; i < boundary->count; i++)
        roles[i] = fs_find_role(s.mesh, boundary, &boundary->items[i], kind, s.rest.faces,
                                s.rest.face_count);
    return FS_OK;
}

static fs_status imprint_shape(fs_imprints *imprints, const fs_place *place, fs_selection_kind kind,
                               fs_error *error)
{
    const fs_boundary boundary = fs_boundary_of(imprints->first->mesh, place);
    fs_bound_role roles[sizeof boundary.items / sizeof *boundary.items];
    FS_TRY(find_roles(imprints, place, kind, &boundary, roles, error));
    for (int i = 0; i < boundary.count; i++)
        for (bool is_cut = roles[i].is_margin; !is_cut;) {
            STEP(s);
            FS_TRY(begin_step(imprints, &s, error));
            FS_TRY(select_rest(&s, *place, kind, error));
            fs_plan_halvings(&s, &boundary, &boundary.items[i],
                             kind == FS_SELECT_ELEMENTS ? 0 : roles[i].area);
            is_cut = !s.is_planned;
            if (!is_cut && s.mesh->node_count > imprints->most_nodes)
                return FS_REJECT(
                    error, place->where,
                    "the mesh cannot follow the outline of this place within `max_dofs`\n"
                    "Raise `max_dofs` or `accuracy`, or give the region a face or a solid "
                    "of its own in the CAD model.");
            FS_TRY(is_cut ? cut_along(&s, &boundary, &boundary.items[i], error)
                          : end_step(&s, error));
        }
    return FS_OK;
}

// Where a plane crosses the faces that the other conditions select.
static fs_status imprint_line(fs_imprints *imprints, const fs_place *place, int axis,
                              fs_error *error)
{
    STEP(s);
    FS_TRY(begin_step(imprints, &s, error));
    fs_place rest = *place;
    rest.on_plane[axis] = false;
    FS_TRY(select_rest(&s, rest, FS_SELECT_NODES_EDGES_FACES, error));
    const fs_vector3 normal = {axis == 0, axis == 1, axis == 2};
    const fs_bound plane = {FS_PLANE_BOUND, fs_scale(place->plane[axis], normal), normal};
    return s.rest.face_count > 0 ? cut_along(&s, &(fs_boundary){0}, &plane, error) : FS_OK;
}

// Each cut takes the point from an element to a face, from there to an edge, and then to a corner.
// On a curved element, which the cuts do not divide quite in proportion, it takes a few more.
static fs_status imprint_point(fs_imprints *imprints, fs_vector3 position, fs_error *error)
{
    enum { MOST_CUTS = 6 };
    for (int cuts = 0; cuts < MOST_CUTS; cuts++) {
        STEP(s);
        FS_TRY(begin_step(imprints, &s, error));
        const fs_mesh_point found = fs_mesh_locate(s.mesh, position);
        const double *weights = found.point;
        int a = 0, b = 1; // the corners with the largest weights
        for (int c = 1; c < 4; c++)
            if (weights[c] > weights[a]) {
                b = a;
                a = c;
            } else if (weights[c] > weights[b]) {
                b = c;
            }
        const fs_index *nodes = fs_element_nodes(s.mesh, found.element);
        const fs_vector3 *x = s.mesh->positions;
        if (weights[b] * fs_length(fs_subtract(x[nodes[a]], x[nodes[b]])) <= s.tolerance / 4) {
            const fs_bound pin = {FS_SPHERE_BOUND, x[nodes[a]]};
            FS_APPEND(&imprints->pool, error, imprints->bounds, pin);
            break;
        }
        const fs_index edge = fs_middle_node(s.mesh, nodes[a], nodes[b]) - s.mesh->corner_count;
        s.plan.cuts[edge] = weights[nodes[a] < nodes[b] ? b : a] / (weights[a] + weights[b]);
        s.is_planned = true;
        fs_slide_corners(&s);
        FS_TRY(cut_or_halve(&s, error));
    }
    return FS_OK;
}

fs_status fs_imprint(fs_imprints *imprints, const fs_place *place, fs_selection_kind kind,
                     fs_error *error)
{
    if (!(fs_place_has_shape(place) || place->is_near) ||
        fs_place_check(imprints->first->mesh, place, kind, error) != FS_OK)
        return FS_OK;
    const bool takes_nodes = kind == FS_SELECT_NODES_EDGES_FACES;
    const int planes = place->on_plane[0] + place->on_plane[1] + place->on_plane[2];
    if (takes_nodes && planes == 3)
        return imprint_point(
            imprints, (fs_vector3){place->plane[0], place->plane[1], place->plane[2]}, error);
    for (int axis = 0; takes_nodes && axis < 3; axis++)
        if (place->on_plane[axis] && planes + place->on_face_at > 1)
            FS_TRY(imprint_line(imprints, place, axis, error));
    if (place->in_box || place->in_sphere || place->in_cylinder)
        FS_TRY(imprint_shape(imprints, place, kind, error));
    return takes_nodes && place->is_near ? imprint_point(imprints, place->near, error) : FS_OK;
}

// The diagonal of the box around the points where a bound crosses the selected edges.
static double width_of_crossing(const fs_imprint_step *s, const fs_bound *bound)
{
    const fs_mesh *mesh = s->mesh;
    fs_bounds box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (fs_index edge = 0; edge < mesh->node_count - mesh->corner_count; edge++) {
        const fs_index *ends = mesh->edge_ends[edge];
        const double share =
            s->is_in_rest[mesh->corner_count + edge] ? find_crossing(s, bound, ends) : 0;
        if (share > 0) {
            const fs_first_place place = fs_place_on_edge(ends, share);
            const fs_vector3 x = fs_position_of_place(s->imprints->first, &place);
            box = fs_unite_bounds(box, (fs_bounds){x, x});
        }
    }
    return box.upper.x >= box.lower.x ? fs_length(fs_subtract(box.upper, box.lower)) : 0;
}

fs_status fs_imprint_layer(fs_imprints *imprints, const fs_region *region, fs_vector3 point,
                           fs_vector3 normal, fs_error *error)
{
    enum { MOST_TRIES = 12 };
    static const double THICKNESS_PER_WIDTH = 0.08;
    fs_bound side = {FS_PLANE_BOUND, point, normal};
    for (int sides = 0, tries = 0; sides < 2 && tries < MOST_TRIES; tries++) {
        STEP(s);
        FS_TRY(begin_step(imprints, &s, error));
        FS_TRY(select_region(&s, region, FS_SELECT_ELEMENTS, error));
        if (tries == 0)
            side.radius = THICKNESS_PER_WIDTH * width_of_crossing(&s, &side) / 2;
        FS_TRY(cut_along(&s, &(fs_boundary){0}, &side, error));
        sides += !s.is_put_off;
        side.radius *= s.is_put_off ? 1 : -1;
    }
    return FS_OK;
}

void fs_release_imprints(fs_imprints *imprints)
{
    fs_pool_release(&imprints->meshes[0].pool);
    fs_pool_release(&imprints->meshes[1].pool);
    fs_pool_release(&imprints->pool);
}
