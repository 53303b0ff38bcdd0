#include "solver/constraints/discrete.h"

#include "solver/constraints/elimination.h"
#include "solver/model/building.h"
#include "solver/model/references.h"

#include <inttypes.h>

// A term that is this much smaller than another would magnify rounding if its node followed.
static const double LEAST_FOLLOWING = 1e-3;

// As a share of the mesh's diagonal: a shorter one comes from rounded coordinates.
static const double SHORTEST_ARM = 1e-6;

static int find_point(const fs_model *model, int64_t id)
{
    int first = 0;
    for (int count = model->reference_count; count > 1; count -= count / 2)
        first += model->references[first + count / 2].id <= id ? count / 2 : 0;
    return model->reference_count > 0 && model->references[first].id == id ? first : -1;
}

fs_index fs_find_deck_node(const fs_model *model, int64_t id, bool is_rotation)
{
    const fs_index node = is_rotation ? -1 : fs_id_map_find(&model->mesh->node_map, id);
    const int point = node < 0 ? find_point(model, id) : -1;
    return point < 0 ? node : fs_reference_node(model, point) + is_rotation;
}

fs_status fs_require_deck_node(const fs_model *model, const fs_entry *entry, int64_t id,
                               bool is_rotation, fs_index *node, fs_error *error)
{
    *node = fs_find_deck_node(model, id, is_rotation);
    if (*node >= 0)
        return FS_OK;
    if (fs_find_deck_node(model, id, false) >= 0)
        return FS_REJECT(error, entry->where,
                         "\"%s\" acts on a rotation of node %" PRId64 ", but the nodes of "
                         "solid elements have none\nJoin them to a reference node, and use that.",
                         entry->name, id);
    return FS_REJECT(error, entry->where,
                     "\"%s\" acts on node %" PRId64 ", which no element or constraint uses\n"
                     "Check the node's number.",
                     entry->name, id);
}

fs_status fs_select_valued_nodes(fs_pool *pool, const fs_model *model, fs_selection_log *log,
                                 const char *role, const fs_entry *entry, fs_nodal_values values,
                                 fs_selection *selection, fs_warnings *warnings, fs_error *error)
{
    int64_t *nodes = FS_NEW(pool, int64_t, values.count);
    FS_CHECK_MEMORY(pool, error);
    fs_id_lists ids = {.nodes = nodes};
    for (const fs_nodal_value *item = values.items; item < values.items + values.count; item++)
        if (!item->is_rotation && fs_id_map_find(&model->mesh->node_map, item->node) >= 0 &&
            (ids.node_count == 0 || nodes[ids.node_count - 1] != item->node))
            nodes[ids.node_count++] = item->node;
    *selection = (fs_selection){0};
    if (ids.node_count == 0)
        return FS_OK;
    const fs_entry listed = {entry->where, entry->name, {1, &(fs_place){.ids = &ids}}};
    return fs_select_entry(pool, model, log, role, &listed, FS_SELECT_NODES_EDGES_FACES, selection,
                           warnings, error);
}

// A point that stands for a node of the mesh moves with it, and only adds a rotation.
fs_status fs_add_deck_points(const fs_description *description, double length, fs_model *model,
                             fs_error *error)
{
    static const double ONE = 1;
    const fs_discrete_parts *parts = &description->discrete;
    fs_entry *entry = FS_NEW(&model->pool, fs_entry, 1);
    fs_index *twins = FS_NEW(&model->pool, fs_index, parts->point_count);
    FS_CHECK_MEMORY(&model->pool, error);
    *entry = (fs_entry){{description->path}, "reference node"};
    for (int i = 0; i < parts->point_count; i++) {
        const fs_point_entry *point = &parts->points[i];
        const int index = model->reference_count++;
        model->references[index] =
            (fs_reference_point){fs_format(&model->pool, "node %" PRId64, point->node),
                                 point->position, length, .id = point->node};
        twins[i] = fs_id_map_find(&model->mesh->node_map, point->node);
        if (twins[i] >= 0)
            FS_TRY(fs_add_relation(model->equations,
                                   (fs_relation){"coupling", entry, fs_reference_node(model, index),
                                                 .master_count = 1, .masters = &twins[i],
                                                 .weights = &ONE, .is_general = true},
                                   error));
    }
    FS_CHECK_MEMORY(&model->pool, error);
    return FS_OK;
}

static fs_status term_of(const fs_model *model, const fs_entry *entry, fs_nodal_value given,
                         fs_equation_term *term, fs_error *error)
{
    FS_TRY(fs_require_deck_node(model, entry, given.node, given.is_rotation, &term->node, error));
    term->coefficient = fs_scale(given.value / fs_node_unit(model, term->node), given.direction);
    return FS_OK;
}

// Leaves one term for each node, that of the node which is to follow first. `places` is all zero,
// before and after.
static fs_status gather_terms(const fs_model *model, const fs_entry *entry, fs_nodal_values given,
                              fs_index places[], fs_sum *sum, fs_error *error)
{
    for (size_t i = 0; i < given.count; i++) {
        fs_equation_term term;
        FS_TRY(term_of(model, entry, given.items[i], &term, error));
        if (places[term.node] == 0) {
            sum->terms[sum->count] = (fs_equation_term){term.node};
            places[term.node] = ++sum->count;
        }
        fs_vector3 *coefficient = &sum->terms[places[term.node] - 1].coefficient;
        *coefficient = fs_add(*coefficient, term.coefficient);
    }
    for (fs_index i = 0; i < sum->count; i++) {
        const fs_equation_term first = sum->terms[0], other = sum->terms[i];
        places[other.node] = 0;
        if (fs_length(first.coefficient) < LEAST_FOLLOWING * fs_length(other.coefficient)) {
            sum->terms[0] = other;
            sum->terms[i] = first;
        }
    }
    return FS_OK;
}

// Of a rod, or of the nodes that span a line or a plane; NULL for any other equation.
static fs_status find_turning(fs_model *model, fs_equation_entry given, const fs_turning **turning,
                              fs_error *error)
{
    *turning = NULL;
    if (!given.is_rod && !given.is_flat)
        return FS_OK;
    fs_index nodes[3] = {0};
    const size_t count = given.terms.count - given.is_flat;
    for (size_t i = 0; i < count; i++)
        FS_TRY(fs_require_deck_node(model, given.entry, given.terms.items[given.is_flat + i].node,
                                    false, &nodes[i], error));
    *turning = count == 2 ? fs_turning_of_line(&model->pool, model, nodes[0], nodes[1])
                          : fs_turning_of_plane(&model->pool, model, nodes);
    return FS_OK;
}

// With d along the first coefficient c0, the condition is d . u0 = -sum of c . u / |c0|.
static fs_status add_condition(fs_model *model, const char *role, fs_equation_entry given,
                               fs_index places[], fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_sum sum = {.terms = FS_NEW(&scratch, fs_equation_term, given.terms.count + 1)};
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(gather_terms(model, given.entry, given.terms, places, &sum, error));
    const double size = fs_length(sum.terms[0].coefficient);
    if (size == 0)
        return FS_OK;
    fs_index *masters = FS_NEW(&model->pool, fs_index, sum.count);
    double(*weights)[9] = FS_NEW(&model->pool, double[9], sum.count);
    const fs_turning *turning;
    FS_TRY(find_turning(model, given, &turning, error));
    FS_CHECK_MEMORY(&model->pool, error);
    const fs_vector3 direction = fs_unit(sum.terms[0].coefficient);
    for (fs_index j = 1; j < sum.count; j++) {
        masters[j - 1] = sum.terms[j].node;
        fs_block_add_outer(weights[j - 1], direction,
                           fs_scale(-1 / size, sum.terms[j].coefficient));
    }
    return fs_add_relation(model->equations,
                           (fs_relation){role, given.entry, sum.terms[0].node, direction,
                                         .master_count = sum.count - 1, .masters = masters,
                                         .has_blocks = true, .weights = weights[0],
                                         .is_general = true, .turning = turning},
                           error);
}

// The spring's stretch is the sum of these. An arm r adds d . (rotation x r) = rotation . (r x d).
static fs_nodal_values find_stretch(const fs_mesh *mesh, const fs_spring_entry *spring,
                                    fs_nodal_value terms[4])
{
    const double noise = SHORTEST_ARM * fs_length(fs_subtract(mesh->upper, mesh->lower));
    size_t count = 0;
    for (int end = 0; end < spring->end_count; end++) {
        fs_nodal_value term = spring->ends[end];
        term.value = end == 0 ? 1 : -1;
        terms[count++] = term;
        const fs_vector3 lever = fs_cross(spring->arms[end], term.direction);
        if (!term.is_rotation && fs_length(lever) > noise)
            terms[count++] =
                (fs_nodal_value){term.node, fs_unit(lever), term.value * fs_length(lever), true};
    }
    return (fs_nodal_values){count, terms};
}

fs_status fs_apply_discrete_parts(const fs_description *description, fs_model *model,
                                  fs_error *error)
{
    const fs_discrete_parts *parts = &description->discrete;
    if (parts->equation_count + parts->spring_count == 0)
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_index *places = FS_NEW(&scratch, fs_index, fs_model_node_count(model));
    FS_CHECK_MEMORY(&scratch, error);
    for (size_t i = 0; i < parts->equation_count; i++)
        FS_TRY(add_condition(model, "equation", parts->equations[i], places, error));

    const size_t rigid_count = model->equations->relations.count;
    for (size_t i = 0; i < parts->spring_count; i++) {
        const fs_spring_entry *spring = &parts->springs[i];
        fs_nodal_value terms[4];
        if (spring->end_count == 2 && spring->stiffness > 0)
            FS_TRY(add_condition(
                model, "spring",
                (fs_equation_entry){spring->entry, find_stretch(model->mesh, spring, terms)},
                places, error));
    }
    model->equations->elastic_count = model->equations->relations.count - rigid_count;
    return FS_OK;
}

static fs_status make_spring(const fs_model *model, const fs_spring_entry *given, fs_spring *spring,
                             fs_error *error)
{
    fs_nodal_value terms[4];
    const fs_nodal_values stretch = find_stretch(model->mesh, given, terms);
    for (size_t i = 0; i < stretch.count; i++) {
        fs_equation_term term;
        FS_TRY(term_of(model, given->entry, terms[i], &term, error));
        int a = 0;
        while (a < spring->node_count && spring->nodes[a] != term.node)
            a++;
        spring->node_count = FS_MAX(spring->node_count, a + 1);
        spring->nodes[a] = term.node;
        spring->normals[a] = fs_add(spring->normals[a], term.coefficient);
    }
    for (int k = 0; k < spring->node_count * spring->node_count; k++)
        spring->overlaps[k / spring->node_count][k % spring->node_count] = 1;
    return FS_OK;
}

fs_status fs_find_listed_stretch(const fs_model *model, const fs_spring_entry *given,
                                 const fs_vector3 displacements[], double *stretch, fs_error *error)
{
    fs_spring spring = {0};
    FS_TRY(make_spring(model, given, &spring, error));
    *stretch = 0;
    for (int a = 0; a < spring.node_count; a++)
        *stretch += fs_dot(spring.normals[a], displacements[spring.nodes[a]]);
    return FS_OK;
}

fs_status fs_add_listed_springs(fs_pool *pool, const fs_discrete_parts *parts,
                                const fs_model *model, int support, fs_spring_list *springs,
                                fs_error *error)
{
    for (size_t i = 0; i < parts->spring_count; i++) {
        const fs_spring_entry *given = &parts->springs[i];
        if (given->stiffness < 0)
            return FS_REJECT(error, given->entry->where,
                             "spring \"%s\" has the stiffness %g\nA stiffness cannot be negative.",
                             given->entry->name, given->stiffness);
        fs_spring spring = {support, .normal = given->stiffness,
                            .joins_nodes = given->end_count == 2, given->is_axial};
        FS_TRY(make_spring(model, given, &spring, error));
        if (given->stiffness > 0)
            FS_APPEND(pool, error, *springs, spring);
    }
    return FS_OK;
}
