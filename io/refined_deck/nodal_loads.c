#include "io/refined_deck/nodal_loads.h"

#include "io/refined_deck/cover.h"

// As a share of its largest moment of inertia: a line is given this much about itself.
static const double LEAST_INERTIA = 1e-7;

// Of a list's largest force: a component below this is rounding.
static const double NOISE = 1e-12;

static fs_index loaded_node(const fs_lineage *lineage, const fs_nodal_value *value)
{
    return value->is_rotation ? -1 : fs_given_node(lineage, value->node);
}

static bool is_at_one_node(fs_nodal_values list)
{
    for (size_t i = 1; i < list.count; i++)
        if (list.items[i].node != list.items[0].node)
            return false;
    return true;
}

static void note_loading(const fs_lineage *lineage, fs_nodal_values list, int axis,
                         fs_loading loading[])
{
    double largest = 0;
    for (size_t i = 0; i < list.count; i++)
        largest = fmax(largest, list.items[i].is_rotation ? 0 : fabs(list.items[i].value));
    for (const fs_nodal_value *item = list.items; item < list.items + list.count; item++) {
        const fs_index node = loaded_node(lineage, item);
        const double along = fabs(fs_component(item->direction, axis));
        const fs_loading own = along * fabs(item->value) > NOISE * largest ? FS_LOADED
                               : along > NOISE                             ? FS_LOADED_WITH_ZERO
                                                                           : FS_LOADED_ACROSS;
        if (node >= 0)
            loading[node] = FS_MAX(loading[node], own);
    }
}

// On a curved face a linear load leaves a small error in the moment. Forces |f| a x r about the
// centre of the |f| take it away, and add up to nothing.
static void restore_moment(const fs_mesh *mesh, fs_vector3 origin, fs_vector3 moment,
                           fs_vector3 forces[])
{
    const fs_vector3 *x = mesh->positions;
    fs_vector3 centre = {0}, inertia[3] = {0};
    double total = 0, polar = 0;
    for (fs_index node = 0; node < mesh->node_count; node++) {
        total += fs_length(forces[node]);
        centre = fs_add_scaled(centre, fs_length(forces[node]), x[node]);
        moment = fs_subtract(moment, fs_cross(fs_subtract(x[node], origin), forces[node]));
    }
    if (total == 0)
        return;
    centre = fs_scale(1 / total, centre);
    for (fs_index node = 0; node < mesh->node_count; node++) {
        const fs_vector3 arm = fs_subtract(x[node], centre);
        const double weight = fs_length(forces[node]) / total;
        polar += weight * fs_dot(arm, arm);
        for (int k = 0; k < 3; k++)
            inertia[k] = fs_add_scaled(inertia[k], -weight * fs_component(arm, k), arm);
    }
    for (int k = 0; k < 3; k++)
        inertia[k] = fs_add_scaled(inertia[k], (1 + LEAST_INERTIA) * polar, fs_axis(k));
    const double determinant = fs_dot(inertia[0], fs_cross(inertia[1], inertia[2]));
    fs_vector3 turn = {0};
    for (int k = 0; k < 3; k++) // Cramer's rule
        turn = fs_add_scaled(turn, fs_component(moment, k) / determinant,
                             fs_cross(inertia[(k + 1) % 3], inertia[(k + 2) % 3]));
    for (fs_index node = 0; node < mesh->node_count; node++)
        forces[node] = fs_add_scaled(forces[node], fs_length(forces[node]) / total,
                                     fs_cross(turn, fs_subtract(x[node], centre)));
}

static fs_nodal_value value_of(fs_nodal_load_kind kind, int64_t node, fs_vector3 force)
{
    return kind == FS_SCALARS ? (fs_nodal_value){node, fs_axis(0), force.x}
                              : (fs_nodal_value){node, fs_unit(force), fs_length(force)};
}

static fs_status spread_list(const fs_lineage *lineage, fs_nodal_load_kind kind,
                             const fs_cover covers[3], fs_nodal_values *list)
{
    FS_SCRATCH(scratch);
    const fs_mesh *first = lineage->first, *fine = lineage->fine;
    double *given[3], *spread[3];
    for (int k = 0; k < 3; k++) {
        given[k] = FS_NEW(&scratch, double, first->node_count);
        spread[k] = FS_NEW(&scratch, double, fine->node_count);
    }
    fs_vector3 *forces = FS_NEW(&scratch, fs_vector3, fine->node_count), moment = {0};
    FS_CHECK_MEMORY(&scratch, lineage->error);
    FS_GROWING(fs_nodal_value) values = {0};
    for (const fs_nodal_value *item = list->items; item < list->items + list->count; item++) {
        const fs_index node = loaded_node(lineage, item);
        const fs_vector3 force = fs_scale(item->value, item->direction);
        fs_vector3 taken = {0};
        for (int k = 0; node >= 0 && k < 3; k++)
            if (covers[k].takers[node]) {
                given[k][node] += fs_component(force, k);
                taken = fs_add_scaled(taken, fs_component(force, k), fs_axis(k));
            }
        if (fs_length(taken) == 0) {
            FS_APPEND(lineage->pool, lineage->error, values, *item);
            continue;
        }
        moment = fs_add(moment, fs_cross(fs_subtract(first->positions[node], first->lower), taken));
        if (fs_length(fs_subtract(force, taken)) > 0)
            FS_APPEND(lineage->pool, lineage->error, values,
                      value_of(kind, item->node, fs_subtract(force, taken)));
    }
    for (int k = 0; k < 3; k++)
        FS_TRY(fs_spread_over_cover(lineage, &covers[k], given[k], spread[k]));
    for (fs_index node = 0; node < fine->node_count; node++)
        forces[node] = (fs_vector3){spread[0][node], spread[1][node], spread[2][node]};
    if (kind == FS_FORCES)
        restore_moment(fine, first->lower, moment, forces);
    for (fs_index node = 0; node < fine->node_count; node++)
        if (fs_length(forces[node]) > 0)
            FS_APPEND(lineage->pool, lineage->error, values,
                      value_of(kind, fine->node_ids[node], forces[node]));
    *list = (fs_nodal_values){values.count, values.items};
    return FS_OK;
}

fs_status fs_carry_nodal_loads(const fs_lineage *lineage, fs_nodal_load_kind kind, int list_count,
                               fs_nodal_values lists[])
{
    FS_SCRATCH(scratch);
    fs_cover covers[3];
    for (int axis = 0; axis < 3; axis++) {
        fs_loading *loading = FS_NEW(&scratch, fs_loading, lineage->first->node_count);
        FS_CHECK_MEMORY(&scratch, lineage->error);
        for (int i = 0; i < list_count; i++)
            if (!is_at_one_node(lists[i]))
                note_loading(lineage, lists[i], axis, loading);
        FS_TRY(fs_find_cover(&scratch, lineage, loading, &covers[axis]));
    }
    for (int i = 0; i < list_count; i++)
        if (!is_at_one_node(lists[i]))
            FS_TRY(spread_list(lineage, kind, covers, &lists[i]));
    return FS_OK;
}
