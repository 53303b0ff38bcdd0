// Intersects the conditions of each place, and unites the places. A refined mesh inherits what
// shapes and `face_at` select of its first mesh, so that they mean the same in every pass.
#include "mesh/select.h"

#include "mesh/incidence.h"
#include "mesh/label.h"
#include "mesh/measure.h"
#include "mesh/refine/ancestry.h"
#include "mesh/refine/inheritance.h"
#include "mesh/select/ids.h"
#include "mesh/select/place.h"
#include "mesh/select/smooth_face.h"
#include "mesh/topology.h"

enum { FEWEST_THREADED_RUNS = 16 };

static bool has_material(const fs_mesh *mesh, const fs_place *place, fs_index element)
{
    return !place->has_material || mesh->material_numbers[element] == place->material;
}

static void flag_group_elements(const fs_mesh *mesh, const fs_place *place, fs_marks *flags)
{
    for (const fs_group *group = mesh->groups; group < mesh->groups + mesh->group_count; group++) {
        if (group->dimension != 3 || !fs_place_names(place, group))
            continue;
#pragma omp parallel for if (group->count > FEWEST_THREADED_RUNS * FS_RUN)
        for (fs_index k = 0; k < group->count; k++)
            fs_add_marks(flags, group->members[k], 1);
    }
}

// What a place's conditions allow, each on its own. A condition that is not given has no runs.
typedef struct {
    const fs_mesh *mesh;
    const fs_place *place;
    double tolerance;
    bool has_shape;
    fs_marks in_group, on_face;
} conditions;

static conditions conditions_of(const fs_mesh *mesh, const fs_place *place)
{
    return (conditions){mesh, place, fs_place_tolerance(mesh, place), fs_place_has_shape(place)};
}

static bool is_in_shape(const conditions *given, fs_vector3 position)
{
    return !given->has_shape || fs_place_distance(given->place, position) <= given->tolerance;
}

static bool corner_is_in_shape(const conditions *given, fs_index corner)
{
    const fs_mesh *mesh = given->mesh;
    if (!mesh->first || !given->has_shape)
        return is_in_shape(given, mesh->positions[corner]);
    const fs_first_place *origin = &mesh->first_places[corner];
    for (int a = 0; a < origin->count; a++)
        if (!is_in_shape(given, mesh->first->mesh->positions[origin->corners[a]]))
            return false;
    return true;
}

static bool rules_out(const fs_marks *allowed, fs_index run)
{
    return allowed->runs && !allowed->runs[run];
}

// Adds what `test` gives for each element that the conditions may allow. Refuses to add nothing.
static fs_status add_matches(const conditions *given, fs_selection_kind kind,
                             fs_mark_bits (*test)(const conditions *, fs_index), fs_marks *united,
                             fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_index *runs, count = 0, listed;
    FS_TRY(fs_place_runs(&scratch, given->mesh, given->place, &runs, &listed, error));
    for (fs_index i = 0; i < listed; i++)
        if (!rules_out(&given->in_group, runs[i]) && !rules_out(&given->on_face, runs[i]))
            runs[count++] = runs[i];
    fs_mark_bits any = 0;
#pragma omp parallel for reduction(| : any) if (count > FEWEST_THREADED_RUNS)
    for (fs_index i = 0; i < count; i++)
        for (fs_index element = runs[i] * FS_RUN;
             element < fs_run_end(runs[i], given->mesh->element_count); element++) {
            const fs_mark_bits marks = test(given, element);
            if (marks)
                fs_add_marks(united, element, marks);
            any |= marks;
        }
    FS_CHECK_MEMORY(united->pool, error);
    return any ? FS_OK : fs_place_reject(given->mesh, given->place, kind, error);
}

static fs_mark_bits match_element(const conditions *given, fs_index element)
{
    return (!given->in_group.runs || fs_marks_at(&given->in_group, element)) &&
           has_material(given->mesh, given->place, element) &&
           is_in_shape(given, fs_candidate_position(given->mesh, FS_SELECT_ELEMENTS, element));
}

// Adds what meets all conditions but `near`.
static fs_status add_matching_elements(const fs_mesh *mesh, const fs_place *place, fs_marks *united,
                                       fs_error *error)
{
    FS_SCRATCH(scratch);
    conditions given = conditions_of(mesh, place);
    if (place->group) {
        given.in_group = fs_no_marks(&scratch, mesh->element_count);
        FS_CHECK_MEMORY(&scratch, error);
        flag_group_elements(mesh, place, &given.in_group);
        FS_CHECK_MEMORY(&scratch, error);
    }
    return add_matches(&given, FS_SELECT_ELEMENTS, match_element, united, error);
}

static fs_status add_nearest_element(const fs_mesh *mesh, const fs_place *place, fs_marks *united,
                                     fs_error *error)
{
    FS_SCRATCH(scratch);
    const bool is_limited = place->group || fs_place_is_filtered(place);
    fs_marks flags = fs_no_marks(&scratch, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    if (is_limited)
        FS_TRY(add_matching_elements(mesh, place, &flags, error));
    fs_index nearest = 0;
    FS_TRY(fs_place_find_nearest(mesh, place, FS_SELECT_ELEMENTS, is_limited ? &flags : NULL,
                                 &nearest, error));
    fs_add_marks(united, nearest, 1);
    return FS_OK;
}

static fs_status mark_groups(const fs_mesh *mesh, const fs_place *place, fs_marks *marks,
                             fs_error *error)
{
    for (int g = 0; g < mesh->group_count; g++)
        if (fs_place_names(place, &mesh->groups[g]))
            FS_TRY(fs_mark_group(mesh, &mesh->groups[g], place->has_material || place->on_face_at,
                                 marks, error));
    return FS_OK;
}

static fs_status mark_face_at(const fs_mesh *mesh, const fs_place *place, fs_marks *marks,
                              fs_warnings *warnings, fs_error *error)
{
    const bool touching = place->group || place->has_material;
    if (!mesh->first)
        return fs_mark_smooth_face(mesh, place, touching, marks, warnings, error);
    FS_SCRATCH(scratch);
    fs_marks parents = fs_no_marks(&scratch, mesh->first->mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_mark_smooth_face(mesh->first->mesh, place, false, &parents, warnings, error));
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (fs_face face = {element, 0}; face.side < 4; face.side++) {
            if (mesh->neighbours[element][face.side] >= 0)
                continue;
            const fs_face parent = fs_first_face_of(mesh, face);
            fs_index corners[FS_MAX_FACE_CORNERS];
            if (fs_marks_at(&parents, parent.element) & fs_mark(FS_FIRST_FACE_MARK + parent.side))
                fs_mark_edge_or_face(mesh, corners, fs_face_corners(mesh, face, corners), touching,
                                     marks);
        }
    return FS_OK;
}

static fs_status evaluate_conditions(fs_pool *pool, conditions *given, fs_warnings *warnings,
                                     fs_error *error)
{
    const fs_mesh *mesh = given->mesh;
    const fs_place *place = given->place;
    if (place->group)
        given->in_group = fs_no_marks(pool, mesh->element_count);
    if (place->on_face_at)
        given->on_face = fs_no_marks(pool, mesh->element_count);
    FS_CHECK_MEMORY(pool, error);
    if (place->group)
        FS_TRY(mark_groups(mesh, place, &given->in_group, error));
    if (place->on_face_at)
        FS_TRY(mark_face_at(mesh, place, &given->on_face, warnings, error));
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

// A sphere or a cylinder picks a cavity's wall by just enclosing it. An edge that joins two corners
// of the wall through the solid has its middle outside, and is no part of the wall. The edges of
// marked faces stay, wherever their middles lie.
static fs_mark_bits drop_chords(const conditions *given, fs_index element, fs_mark_bits marks)
{
    const fs_element_type *type = fs_element_type_of(given->mesh, element);
    fs_mark_bits on_faces = 0;
    for (int side = 0; side < type->side_count; side++)
        if (marks >> (FS_FIRST_FACE_MARK + side) & 1)
            on_faces |= fs_marks_between(type, type->sides[side].corner_bits);
    const fs_index *nodes = fs_element_nodes(given->mesh, element);
    for (int edge = 0; edge < type->edge_count; edge++) {
        const fs_mark_bits edge_marks = fs_edge_marks(type, edge);
        if (marks & ~on_faces & edge_marks &&
            fs_place_distance(given->place,
                              given->mesh->positions[nodes[type->corner_count + edge]]) >
                given->tolerance)
            marks &= ~edge_marks;
    }
    return marks;
}

static fs_mark_bits intersect(const conditions *given, fs_index element)
{
    const fs_mesh *mesh = given->mesh;
    const fs_place *place = given->place;
    if (!has_material(mesh, place, element))
        return 0;
    const fs_element_type *type = fs_element_type_of(mesh, element);
    unsigned corners = 0;
    for (int a = 0; a < type->corner_count; a++)
        corners |= (unsigned)corner_is_in_shape(given, fs_element_nodes(mesh, element)[a]) << a;
    if (corners == 0)
        return 0;
    fs_mark_bits marks = fs_marks_between(type, corners);
    marks &=
        place->group ? fs_marks_at(&given->in_group, element) : fs_marks_of_element(mesh, element);
    if (place->on_face_at)
        return marks & fs_marks_at(&given->on_face, element);
    if (!place->group && (place->in_sphere || place->in_cylinder) &&
        fs_has_curved_edges(mesh, element))
        return drop_chords(given, element, marks);
    return marks;
}

// Adds what meets all conditions but `near`.
static fs_status add_intersection(const fs_mesh *mesh, const fs_place *place, fs_marks *united,
                                  fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    conditions given = conditions_of(mesh, place);
    FS_TRY(evaluate_conditions(&scratch, &given, warnings, error));
    return add_matches(&given, FS_SELECT_NODES_EDGES_FACES, intersect, united, error);
}

// A point in the part is never farther from a node than an element is long. One that is has been
// mistyped, or is in other units.
static void question_distance(const fs_mesh *mesh, const fs_place *place, fs_index node,
                              fs_warnings *warnings)
{
    const double distance = fs_length(fs_subtract(mesh->positions[node], place->near));
    const fs_lists *around = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, node);
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++)
        for (int a = 0; a < fs_element_type_of(mesh, around->items[k])->corner_count; a++) {
            const fs_vector3 other = mesh->positions[fs_element_nodes(mesh, around->items[k])[a]];
            if (distance <= fs_length(fs_subtract(other, mesh->positions[corner])))
                return;
        }
    fs_warn(warnings, place->where,
            "near %s takes %s, which is %.4g away\nCheck the point and its units, or allow that "
            "distance with `within`.",
            fs_position_label(place->near).text, fs_node_label(mesh, node).text, distance);
}

static fs_status add_nearest_node(const fs_mesh *mesh, const fs_place *place, fs_marks *united,
                                  fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const bool is_limited = place->group || fs_place_is_filtered(place);
    fs_marks flags;
    if (is_limited) {
        fs_marks marks = fs_no_marks(&scratch, mesh->element_count);
        FS_CHECK_MEMORY(&scratch, error);
        FS_TRY(add_intersection(mesh, place, &marks, warnings, error));
        FS_TRY(fs_flag_marked_nodes(&scratch, mesh, &marks, &flags, error));
    }
    fs_index nearest = 0;
    FS_TRY(fs_place_find_nearest(mesh, place, FS_SELECT_NODES_EDGES_FACES,
                                 is_limited ? &flags : NULL, &nearest, error));
    if (!is_limited && place->within == 0)
        question_distance(mesh, place, nearest, warnings);
    fs_mark_node(mesh, nearest, united);
    return FS_OK;
}

static fs_status add_elements(const fs_mesh *mesh, const fs_place *place, fs_marks *united,
                              fs_error *error)
{
    return place->is_near ? add_nearest_element(mesh, place, united, error)
                          : add_matching_elements(mesh, place, united, error);
}

static fs_status inherit_elements(const fs_mesh *mesh, const fs_place *place, fs_marks *united,
                                  fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_marks parents = fs_no_marks(&scratch, mesh->first->mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(add_elements(mesh->first->mesh, place, &parents, error));
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index element = 0; element < mesh->element_count; element++)
        fs_add_marks(united, element, fs_marks_at(&parents, mesh->first_elements[element]));
    return FS_OK;
}

static fs_status select_elements(fs_pool *pool, const fs_mesh *mesh, const fs_region *region,
                                 fs_selection *selection, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_marks united = fs_no_marks(&scratch, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (int p = 0; p < region->place_count; p++) {
        const fs_place *place = &region->places[p];
        if (place->ids)
            fs_flag_listed_elements(mesh, place->ids, &united);
        else if (fs_place_is_group(place))
            flag_group_elements(mesh, place, &united);
        else if (mesh->first)
            FS_TRY(inherit_elements(mesh, place, &united, error));
        else
            FS_TRY(add_elements(mesh, place, &united, error));
    }
    FS_CHECK_MEMORY(&scratch, error);
    return fs_list_marked(pool, &united, &selection->elements, &selection->element_count, error);
}

// Each place brings its own edges and faces: none runs from a corner of one to a corner of another.
static fs_status select_nodes(fs_pool *pool, const fs_mesh *mesh, const fs_region *region,
                              fs_selection *selection, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_marks united = fs_no_marks(&scratch, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (int p = 0; p < region->place_count; p++) {
        const fs_place *place = &region->places[p];
        if (place->ids)
            fs_mark_listed(mesh, place->ids, &united);
        else if (fs_place_is_group(place))
            FS_TRY(mark_groups(mesh, place, &united, error));
        else if (place->is_near)
            FS_TRY(add_nearest_node(mesh, place, &united, warnings, error));
        else
            FS_TRY(add_intersection(mesh, place, &united, warnings, error));
    }
    FS_CHECK_MEMORY(&scratch, error);
    return fs_list_marks(pool, mesh, &united, selection, error);
}

fs_status fs_select(fs_pool *pool, const fs_mesh *mesh, const fs_region *region,
                    fs_selection_kind kind, fs_selection *selection, fs_warnings *warnings,
                    fs_error *error)
{
    *selection = (fs_selection){0};
    for (int p = 0; p < region->place_count; p++)
        FS_TRY(fs_place_check(mesh, &region->places[p], kind, error));
    return kind == FS_SELECT_ELEMENTS
               ? select_elements(pool, mesh, region, selection, error)
               : select_nodes(pool, mesh, region, selection, warnings, error);
}
