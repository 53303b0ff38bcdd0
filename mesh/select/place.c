#include "mesh/select/place.h"

#include "base/suggest.h"
#include "mesh/label.h"
#include "mesh/measure.h"

#include <stdlib.h>
#include <string.h>

bool fs_place_has_shape(const fs_place *place)
{
    return place->on_plane[0] || place->on_plane[1] || place->on_plane[2] || place->in_box ||
           place->in_sphere || place->in_cylinder;
}

static double distance_outside_cylinder(const fs_place *place, fs_vector3 position)
{
    const fs_vector3 axis = fs_subtract(place->cylinder_ends[1], place->cylinder_ends[0]);
    const fs_vector3 offset = fs_subtract(position, place->cylinder_ends[0]);
    const double length = fs_length(axis), along = fs_dot(offset, axis) / length;
    const double radial = fs_length(fs_cross(offset, axis)) / length - place->cylinder_radius;
    return FS_MAX(radial, FS_MAX(-along, along - length));
}

double fs_place_distance(const fs_place *place, fs_vector3 position)
{
    double distance = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double x = fs_component(position, axis);
        if (place->on_plane[axis])
            distance = FS_MAX(distance, fabs(x - place->plane[axis]));
        if (place->in_box) {
            const double a = fs_component(place->box[0], axis),
                         b = fs_component(place->box[1], axis);
            distance = FS_MAX(distance, FS_MAX(FS_MIN(a, b) - x, x - FS_MAX(a, b)));
        }
    }
    if (place->in_sphere)
        distance = fmax(distance, fs_length(fs_subtract(position, place->sphere_centre)) -
                                      place->sphere_radius);
    if (place->in_cylinder)
        distance = fmax(distance, distance_outside_cylinder(place, position));
    return distance;
}

typedef struct {
    const fs_place *place;
    double tolerance;
    fs_index *runs, count;
} run_list;

// Moving changes the distance by no more than the length moved. Planes and boxes, which look along
// single axes, allow a closer bound.
static double distance_of_box(const void *context, fs_bounds box)
{
    const fs_place *place = ((const run_list *)context)->place;
    const fs_vector3 diagonal = fs_subtract(box.upper, box.lower);
    double distance =
        fs_place_distance(place, fs_add_scaled(box.lower, 0.5, diagonal)) - fs_length(diagonal) / 2;
    for (int axis = 0; axis < 3; axis++) {
        const double low = fs_component(box.lower, axis), high = fs_component(box.upper, axis),
                     a = fs_component(place->box[0], axis), b = fs_component(place->box[1], axis);
        if (place->on_plane[axis])
            distance = fmax(distance, fmax(low - place->plane[axis], place->plane[axis] - high));
        if (place->in_box)
            distance = fmax(distance, fmax(low - fmax(a, b), fmin(a, b) - high));
    }
    return distance;
}

static double list_run(void *context, fs_index run)
{
    run_list *list = context;
    list->runs[list->count++] = run;
    return list->tolerance;
}

fs_status fs_place_runs(fs_pool *pool, const fs_mesh *mesh, const fs_place *place, fs_index **runs,
                        fs_index *count, fs_error *error)
{
    // A refined mesh inherits faces whose new corners may bulge out of the shape.
    run_list list = {place, mesh->first ? INFINITY : fs_place_tolerance(mesh, place),
                     FS_NEW(pool, fs_index, fs_run_count(mesh->element_count))};
    FS_CHECK_MEMORY(pool, error);
    fs_search_runs(mesh, list.tolerance, (fs_run_search){distance_of_box, list_run, &list});
    *runs = list.runs;
    *count = list.count;
    return FS_OK;
}

double fs_default_tolerance(const fs_mesh *mesh)
{
    return 1e-6 * fs_length(fs_subtract(mesh->upper, mesh->lower));
}

double fs_place_tolerance(const fs_mesh *mesh, const fs_place *place)
{
    return place->within > 0 ? place->within : fs_default_tolerance(mesh);
}

bool fs_place_names(const fs_place *place, const fs_group *group)
{
    return strcmp(place->group, group->name) == 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static fs_status reject_unknown_group(const fs_mesh *mesh, const fs_place *place, fs_error *error)
{
    FS_SCRATCH(scratch);
    const char **names = FS_NEW(&scratch, const char *, mesh->group_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (int g = 0; g < mesh->group_count; g++)
        names[g] = mesh->groups[g].name;
    qsort(names, (size_t)mesh->group_count, sizeof *names, compare_names);
    int count = 0;
    for (int g = 0; g < mesh->group_count; g++)
        if (count == 0 || strcmp(names[g], names[count - 1]) != 0)
            names[count++] = names[g];

    fs_error_set(error, place->where, "the mesh has no group \"%s\"", place->group);
    if (count > 0)
        fs_error_suggest(error, place->group, "Groups", names, count);
    else
        fs_error_append(error, "\nIt has no groups at all. Select by place, as in { x = 0; } or "
                               "{ face_at = (5, 0, 5); }.");
    return FS_BAD_INPUT;
}

static fs_status check_group(const fs_mesh *mesh, const fs_place *place, fs_selection_kind kind,
                             fs_error *error)
{
    static const char *const MEMBERS[3] = {"points", "lines", "faces"};
    bool exists = false;
    int dimension = -1;
    for (int g = 0; g < mesh->group_count; g++)
        if (fs_place_names(place, &mesh->groups[g])) {
            exists = true;
            if (mesh->groups[g].count > 0)
                dimension = FS_MAX(dimension, mesh->groups[g].dimension);
        }
    if (!exists)
        return reject_unknown_group(mesh, place, error);
    if (dimension < 0)
        return FS_REJECT(
            error, place->where,
            "group \"%s\" holds nothing that belongs to a solid element\n"
            "Embed its points or lines in the volume before meshing, or select by place.",
            place->group);
    if (kind == FS_SELECT_ELEMENTS && dimension < 3)
        return FS_REJECT(error, place->where,
                         "group \"%s\" holds %s, but elements are needed here\n"
                         "Name a group of volumes.",
                         place->group, MEMBERS[dimension]);
    return FS_OK;
}

// The smallest material number above the given one; INT64_MAX if there is none.
static int64_t next_material_number(const fs_mesh *mesh, int64_t above)
{
    int64_t next = INT64_MAX;
    for (fs_index element = 0; element < mesh->element_count; element++)
        if (mesh->material_numbers[element] > above)
            next = FS_MIN(next, mesh->material_numbers[element]);
    return next;
}

static fs_status check_material(const fs_mesh *mesh, const fs_place *place, fs_error *error)
{
    enum { MOST_LISTED = 20 };
    if (!mesh->material_numbers)
        return FS_REJECT(error, place->where,
                         "the mesh has no material numbers\nSelect by group or by place.");
    if (next_material_number(mesh, (int64_t)place->material - 1) == place->material)
        return FS_OK;
    fs_error_set(error, place->where,
                 "no element has material number %d\nMaterial numbers:", place->material);
    int64_t number = next_material_number(mesh, INT64_MIN);
    for (int listed = 0; listed < MOST_LISTED && number != INT64_MAX; listed++) {
        fs_error_append(error, "%s %d", listed > 0 ? "," : "", (int)number);
        number = next_material_number(mesh, number);
    }
    fs_error_append(error, number == INT64_MAX ? "." : " and more.");
    return FS_BAD_INPUT;
}

fs_status fs_place_check(const fs_mesh *mesh, const fs_place *place, fs_selection_kind kind,
                         fs_error *error)
{
    if (place->group)
        FS_TRY(check_group(mesh, place, kind, error));
    if (place->has_material)
        FS_TRY(check_material(mesh, place, error));
    if (place->on_face_at && kind == FS_SELECT_ELEMENTS)
        return FS_REJECT(error, place->where,
                         "face_at selects faces, but elements are needed here\n"
                         "Name a group of volumes, or use box, sphere or cylinder.");
    if (place->in_cylinder &&
        !(fs_length(fs_subtract(place->cylinder_ends[1], place->cylinder_ends[0])) > 0))
        return FS_REJECT(error, place->where,
                         "the cylinder has no length\nGive two different points on its axis.");
    return FS_OK;
}

fs_vector3 fs_candidate_position(const fs_mesh *mesh, fs_selection_kind kind, fs_index candidate)
{
    return kind == FS_SELECT_ELEMENTS ? fs_element_centre(mesh, candidate)
                                      : mesh->positions[candidate];
}

static fs_label candidate_label(const fs_mesh *mesh, fs_selection_kind kind, fs_index candidate)
{
    return kind == FS_SELECT_ELEMENTS ? fs_element_label(mesh, candidate)
                                      : fs_node_label(mesh, candidate);
}

fs_status fs_place_reject(const fs_mesh *mesh, const fs_place *place, fs_selection_kind kind,
                          fs_error *error)
{
    const bool by_centre = kind == FS_SELECT_ELEMENTS;
    fs_index nearest = 0;
    double shortest = INFINITY;
    for (fs_index i = 0; i < (by_centre ? mesh->element_count : mesh->corner_count); i++) {
        const double distance = fs_place_distance(place, fs_candidate_position(mesh, kind, i));
        if (distance < shortest) {
            shortest = distance;
            nearest = i;
        }
    }
    if (shortest <= fs_place_tolerance(mesh, place))
        return FS_REJECT(error, place->where,
                         "this place matches nothing: no %s meets all of its conditions\n"
                         "Keys within one place intersect; a list of places unites them.",
                         by_centre ? "element" : "node");
    return FS_REJECT(
        error, place->where,
        "this place matches nothing: the nearest %s is %s, %.4g away\n"
        "The mesh reaches from %s to %s. Correct the place, or widen it with `within`.",
        by_centre ? "by its centre" : "corner", candidate_label(mesh, kind, nearest).text, shortest,
        fs_position_label(mesh->lower).text, fs_position_label(mesh->upper).text);
}

// The search runs twice. Among candidates that only rounding tells apart, the lowest id wins.
typedef struct {
    const fs_mesh *mesh;
    fs_vector3 target;
    fs_selection_kind kind;
    bool is_choosing;
    double reach; // the shortest distance so far; when choosing, that and the rounding
    fs_index best;
} nearest_search;

static void consider(nearest_search *s, fs_index i)
{
    const int64_t *ids = s->kind == FS_SELECT_ELEMENTS ? s->mesh->element_ids : s->mesh->node_ids;
    const double distance =
        fs_length(fs_subtract(fs_candidate_position(s->mesh, s->kind, i), s->target));
    if (!s->is_choosing)
        s->reach = FS_MIN(distance, s->reach);
    else if (distance <= s->reach &&
             (s->best < 0 || ids[i] < ids[s->best] || (ids[i] == ids[s->best] && i < s->best)))
        s->best = i;
}

static double distance_to_target(const void *context, fs_bounds box)
{
    return fs_distance_to_bounds(box, ((const nearest_search *)context)->target);
}

static double consider_run(void *context, fs_index run)
{
    nearest_search *s = context;
    const fs_mesh *mesh = s->mesh;
    for (fs_index element = run * FS_RUN; element < fs_run_end(run, mesh->element_count); element++)
        if (s->kind == FS_SELECT_ELEMENTS)
            consider(s, element);
        else
            for (int a = 0; a < fs_element_type_of(mesh, element)->node_count; a++)
                consider(s, fs_element_nodes(mesh, element)[a]);
    return s->reach;
}

static void consider_all(nearest_search *s, const fs_marks *flags)
{
    if (!flags) {
        fs_search_runs(s->mesh, s->reach, (fs_run_search){distance_to_target, consider_run, s});
        return;
    }
    FS_FOR_MARKED (candidate, flags)
        consider(s, candidate);
}

fs_status fs_place_find_nearest(const fs_mesh *mesh, const fs_place *place, fs_selection_kind kind,
                                const fs_marks *flags, fs_index *nearest, fs_error *error)
{
    nearest_search search = {mesh, place->near, kind, .reach = INFINITY, .best = -1};
    consider_all(&search, flags);
    const double shortest = search.reach;
    search.is_choosing = true;
    search.reach = shortest + fs_position_rounding(mesh->lower) + fs_position_rounding(mesh->upper);
    consider_all(&search, flags);
    const fs_index best = search.best;
    if (best < 0)
        return fs_place_reject(mesh, place, kind, error);
    // Beside a shape, `within` is the shape's tolerance.
    if (place->within > 0 && !fs_place_has_shape(place) && shortest > place->within)
        return FS_REJECT(error, place->where,
                         "nothing lies within %.4g of %s: the nearest is %s, %.4g away\n"
                         "Correct the point, or leave out `within`.",
                         place->within, fs_position_label(place->near).text,
                         candidate_label(mesh, kind, best).text, shortest);
    *nearest = best;
    return FS_OK;
}
