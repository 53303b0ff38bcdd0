#include "io/refined_deck/nodal_loads.h"

#include "io/refined_deck/distributed_load.h"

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
                         fs_loading loading[], double sum[])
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
        if (node < 0)
            continue;
        loading[node] = FS_MAX(loading[node], own);
        sum[node] += item->value * fs_component(item->direction, axis);
    }
}

static fs_nodal_value value_of(fs_nodal_load_kind kind, int64_t node, fs_vector3 force)
{
    return kind == FS_SCALARS ? (fs_nodal_value){node, fs_axis(0), force.x}
                              : (fs_nodal_value){node, fs_unit(force), fs_length(force)};
}

// One component of the loads that act together.
typedef struct {
    fs_cover cover;
    double *spread_shares; // of each first node's load; the rest stays at the node
    int reading_count;
    fs_load_reading readings[FS_LAYER_COUNT];
} component;

static fs_status read_component(fs_pool *pool, const fs_lineage *lineage, int list_count,
                                const fs_nodal_values lists[], int axis, component *part)
{
    FS_SCRATCH(scratch);
    fs_loading *loading = FS_NEW(&scratch, fs_loading, lineage->first->node_count);
    double *sum = FS_NEW(&scratch, double, lineage->first->node_count);
    *part = (component){.spread_shares = FS_NEW(pool, double, lineage->first->node_count)};
    FS_CHECK_MEMORY(&scratch, lineage->error);
    FS_CHECK_MEMORY(pool, lineage->error);
    for (int i = 0; i < list_count; i++)
        if (!is_at_one_node(lists[i]))
            note_loading(lineage, lists[i], axis, loading, sum);
    FS_TRY(fs_find_cover(pool, lineage, loading, &part->cover));
    for (int kind = 0; kind < FS_LAYER_COUNT; kind++)
        if (part->cover.layers[kind].cells.count > 0)
            FS_TRY(fs_read_nodal_loads(pool, lineage, &part->cover, &part->cover.layers[kind], axis,
                                       sum, part->spread_shares,
                                       &part->readings[part->reading_count++]));
    return FS_OK;
}

static fs_status spread_list(const fs_lineage *lineage, fs_nodal_load_kind kind,
                             const component parts[3], fs_nodal_values *list,
                             fs_nodal_values *staying)
{
    FS_SCRATCH(scratch);
    const fs_mesh *fine = lineage->fine;
    double *given[3];
    for (int k = 0; k < 3; k++)
        given[k] = FS_NEW(&scratch, double, lineage->first->node_count);
    fs_vector3 *forces = FS_NEW(&scratch, fs_vector3, fine->node_count);
    FS_CHECK_MEMORY(&scratch, lineage->error);
    FS_GROWING(fs_nodal_value) values = {0};
    for (const fs_nodal_value *item = list->items; item < list->items + list->count; item++) {
        const fs_index node = loaded_node(lineage, item);
        const fs_vector3 force = fs_scale(item->value, item->direction);
        fs_vector3 taken = {0};
        for (int k = 0; node >= 0 && k < 3; k++) {
            const double spread = parts[k].spread_shares[node] * fs_component(force, k);
            given[k][node] += spread;
            taken = fs_add_scaled(taken, spread, fs_axis(k));
        }
        if (fs_length(taken) == 0)
            FS_APPEND(lineage->pool, lineage->error, values, *item);
        else if (fs_length(fs_subtract(force, taken)) > 0)
            FS_APPEND(lineage->pool, lineage->error, values,
                      value_of(kind, item->node, fs_subtract(force, taken)));
    }
    for (int k = 0; k < 3; k++)
        for (int i = 0; i < parts[k].reading_count; i++)
            FS_TRY(
                fs_spread_nodal_loads(&parts[k].readings[i], given[k], kind == FS_FORCES, forces));
    const size_t staying_count = values.count;
    for (fs_index node = 0; node < fine->node_count; node++)
        if (fs_length(forces[node]) > 0)
            FS_APPEND(lineage->pool, lineage->error, values,
                      value_of(kind, fine->node_ids[node], forces[node]));
    *list = (fs_nodal_values){values.count, values.items};
    if (staying && values.count > staying_count) {
        *staying = (fs_nodal_values){staying_count, values.items};
        *list = (fs_nodal_values){values.count - staying_count, values.items + staying_count};
    }
    return FS_OK;
}

fs_status fs_carry_nodal_loads(const fs_lineage *lineage, fs_nodal_load_kind kind, int list_count,
                               fs_nodal_values lists[], fs_nodal_values staying[])
{
    FS_SCRATCH(scratch);
    component parts[3];
    for (int axis = 0; axis < 3; axis++)
        FS_TRY(read_component(&scratch, lineage, list_count, lists, axis, &parts[axis]));
    for (int i = 0; i < list_count; i++)
        if (!is_at_one_node(lists[i]))
            FS_TRY(spread_list(lineage, kind, parts, &lists[i], staying ? &staying[i] : NULL));
    return FS_OK;
}
