#include "solver/results/verdict/limits.h"

#include "solver/model/building.h"
#include "solver/results/contact/limits.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/verdict/path_ends.h"

#include <string.h>

static bool names_volume(const fs_mesh *mesh, const char *name)
{
    for (int i = 0; name && i < mesh->group_count; i++)
        if (mesh->groups[i].dimension == 3 && strcmp(mesh->groups[i].name, name) == 0)
            return true;
    return false;
}

// Stress jumps at the border of a body. A place that names one takes the stress on its side only.
static fs_status find_side(fs_pool *pool, const fs_mesh *mesh, const fs_stress_points *points,
                           const fs_place *place, bool **on_side, fs_warnings *warnings,
                           fs_error *error)
{
    fs_place body = {place->where, names_volume(mesh, place->group) ? place->group : NULL,
                     .has_material = place->has_material, .material = place->material};
    if (points->count == mesh->node_count || (!body.group && !body.has_material))
        return FS_OK;
    fs_selection selection;
    FS_TRY(fs_select(pool, mesh, &(fs_region){1, &body}, FS_SELECT_ELEMENTS, &selection, warnings,
                     error));
    *on_side = FS_NEW(pool, bool, points->count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < selection.element_count; i++)
        for (int a = 0; a < fs_element_type_of(mesh, selection.elements[i])->node_count; a++)
            (*on_side)[fs_element_points(mesh, points, selection.elements[i])[a]] = true;
    return FS_OK;
}

static fs_status mark_place(const fs_mesh *mesh, const fs_stress_points *points, fs_place *place,
                            bool value, bool marks[], fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_selection selection;
    bool *on_side = NULL;
    FS_TRY(fs_select(&scratch, mesh, &(fs_region){1, place}, FS_SELECT_NODES_EDGES_FACES,
                     &selection, warnings, error));
    FS_TRY(find_side(&scratch, mesh, points, place, &on_side, warnings, error));
    bool *is_selected = FS_NEW(&scratch, bool, mesh->node_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index i = 0; i < selection.node_count; i++)
        is_selected[selection.nodes[i]] = true;
    for (fs_index point = 0; point < points->count; point++)
        if (is_selected[fs_point_node(mesh, points, point)] && (!on_side || on_side[point]))
            marks[point] = value;
    return FS_OK;
}

static fs_status mark_limit(const fs_mesh *mesh, const fs_stress_points *points,
                            const fs_limit_entry *limit, bool applies[], fs_warnings *warnings,
                            fs_error *error)
{
    const fs_region *on = &limit->entry.region;
    memset(applies, on->place_count == 0, (size_t)points->count);
    for (int i = 0; i < on->place_count; i++)
        FS_TRY(mark_place(mesh, points, &on->places[i], true, applies, warnings, error));
    for (int i = 0; i < limit->except.place_count; i++)
        FS_TRY(mark_place(mesh, points, &limit->except.places[i], false, applies, warnings, error));
    if (!memchr(applies, true, (size_t)points->count))
        return FS_REJECT(error, limit->entry.where,
                         "`except` leaves nothing of limit \"%s\"\nNarrow it, or widen `on`.",
                         limit->entry.name);
    return FS_OK;
}

static fs_status list_limit(fs_model *model, const fs_stress_points *points, const char *name,
                            const bool applies[], fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    bool *is_counted = FS_NEW(&scratch, bool, mesh->node_count);
    fs_selection selection = {.nodes = FS_NEW(&scratch, fs_index, mesh->node_count)};
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index point = 0; point < points->count; point++)
        is_counted[fs_point_node(mesh, points, point)] |= applies[point];
    for (fs_index node = 0; node < mesh->node_count; node++)
        if (is_counted[node])
            selection.nodes[selection.node_count++] = node;
    return fs_summarise_selection(mesh, model->selections, "limit", name, &selection, error);
}

static fs_status check_strengths(const fs_model *model, const fs_stress_points *points,
                                 const fs_entry *limit, const bool applies[], fs_check *check,
                                 fs_error *error)
{
    bool has_strength = false;
    for (fs_index point = 0; point < points->count; point++) {
        const fs_material *material = &model->materials[fs_point_material(points, point)];
        has_strength |= applies[point] && material->yield_strength > 0;
        if (applies[point] && material->yield_strength == 0) {
            check->without_strength = material->name;
            check->without_strength_at =
                model->mesh->positions[fs_point_node(model->mesh, points, point)];
        }
    }
    if (!has_strength)
        return FS_REJECT(error, limit->where,
                         "limit \"%s\" needs a safety factor, but material \"%s\" has no yield "
                         "strength\nGive that material a `yield_strength`.",
                         limit->name, check->without_strength);
    return FS_OK;
}

static fs_status check_plasticity(const fs_model *model, const fs_stress_points *points,
                                  const fs_entry *limit, const bool applies[], fs_error *error)
{
    for (fs_index point = 0; point < points->count; point++)
        if (applies[point] && fs_is_plastic(model->materials[fs_point_material(points, point)].law))
            return FS_OK;
    return FS_REJECT(error, limit->where,
                     "limit \"%s\" bounds the plastic strain, but no material there can yield\n"
                     "Give the material its curve, such as plastic = ((235, 0), (435, 0.2)).",
                     limit->name);
}

// The part is not meant to serve in the state of its collapse.
static bool concerns(const fs_study_description *study, const fs_limit_entry *limit,
                     fs_quantity quantity, int result)
{
    return limit->covers[result] && fs_result_has(study, result, quantity) &&
           (!fs_is_field(quantity) || limit->names_results ||
            !fs_result_analysis(study, result)->loading.seeks_collapse);
}

static fs_status check_quantities(const fs_study_description *study, const fs_limit_entry *limit,
                                  fs_error *error)
{
    for (fs_quantity quantity = 0; quantity < FS_QUANTITY_COUNT; quantity++) {
        bool is_found = limit->bounds[quantity] == 0;
        for (int result = 0; result < fs_result_count(study) && !is_found; result++)
            is_found = concerns(study, limit, quantity, result);
        if (!is_found)
            return FS_REJECT(
                error, limit->entry.where,
                "limit \"%s\" has `%s`, which none of its results gives\n%s", limit->entry.name,
                fs_quantity_key(quantity),
                quantity == FS_TEMPERATURE
                    ? "That needs a heat analysis, or the load { temperature = \"thermal\"; }."
                : quantity == FS_FREQUENCY       ? "That needs analysis = \"modal\"."
                : quantity == FS_BUCKLING_FACTOR ? "That needs analysis = \"buckling\"."
                : quantity == FS_COLLAPSE_FACTOR
                    ? "That needs analysis = \"collapse\"."
                    : "That needs a load that is solved statically. A collapse analysis counts "
                      "only if `cases` names it.");
    }
    return FS_OK;
}

fs_status fs_prepare_checks(fs_pool *pool, const fs_study_description *study, fs_model *model,
                            const fs_stress_points *points, fs_checks *checks,
                            fs_warnings *warnings, fs_error *error)
{
    *checks =
        (fs_checks){study, .items = FS_NEW(pool, fs_check, FS_QUANTITY_COUNT * study->limit_count),
                    .stability = FS_NEW(pool, fs_found_stability, fs_result_count(study)),
                    .paths = FS_NEW(pool, const fs_load_path *, fs_result_count(study))};
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < study->limit_count; i++) {
        const fs_limit_entry *limit = &study->limits[i];
        bool *applies = FS_NEW(pool, bool, points->count);
        FS_CHECK_MEMORY(pool, error);
        FS_TRY(mark_limit(model->mesh, points, limit, applies, warnings, error));
        FS_TRY(list_limit(model, points, limit->entry.name, applies, error));
        FS_TRY(check_quantities(study, limit, error));
        for (fs_quantity quantity = 0; quantity < FS_QUANTITY_COUNT; quantity++) {
            if (limit->bounds[quantity] == 0)
                continue;
            const fs_limit_reading none = {.result = -1};
            fs_check *check = &checks->items[checks->count++];
            *check = (fs_check){limit, quantity, applies, none, none, none, none};
            if (quantity == FS_SAFETY_FACTOR)
                FS_TRY(check_strengths(model, points, &limit->entry, applies, check, error));
            if (quantity == FS_PLASTIC_STRAIN)
                FS_TRY(check_plasticity(model, points, &limit->entry, applies, error));
            if (fs_is_of_joints(quantity))
                FS_TRY(fs_check_joint_limit(study, model, points, check, warnings, error));
        }
    }
    return FS_OK;
}

bool fs_check_concerns(const fs_checks *checks, const fs_check *check, int result)
{
    return concerns(checks->study, check->limit, check->quantity, result);
}

bool fs_is_judged(const fs_checks *checks, int result, unsigned quantities)
{
    for (const fs_check *check = checks->items; check < checks->items + checks->count; check++)
        if (quantities >> check->quantity & 1 && fs_check_concerns(checks, check, result))
            return true;
    return false;
}

bool fs_is_complete(const fs_checks *checks, int result)
{
    return fs_path_is_complete(fs_result_analysis(checks->study, result), checks->paths[result]);
}

bool fs_lacks_answer(const fs_checks *checks, int result)
{
    return !fs_is_complete(checks, result) && !fs_is_ingredient(checks->study, result);
}

bool fs_is_ingredient(const fs_study_description *study, int result)
{
    for (int i = 0; i < study->limit_count; i++)
        if (study->limits[i].names_results && study->limits[i].covers[result])
            return false;
    for (int i = 0; i < study->combination_count; i++)
        for (int k = 0; k < study->combinations[i].term_count; k++)
            if (study->combinations[i].terms[k].load_case == result)
                return true;
    return false;
}
