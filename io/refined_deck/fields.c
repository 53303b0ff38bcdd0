#include "io/refined_deck/fields.h"

#include "io/case/node_frames.h"
#include "io/refined_deck/id_lists.h"
#include "mesh/read/growing.h"
#include "solver/loads/kinds.h"

// The sine of the angle within which directions count as the same.
static const double SAME_DIRECTION = 1e-5;

// The directions in which a node is held, made orthonormal, and its displacement within them.
typedef struct {
    int count;
    fs_vector3 directions[3], displacement;
} hold;

static fs_vector3 free_part(const hold *held, fs_vector3 direction)
{
    for (int k = 0; k < held->count; k++)
        direction =
            fs_add_scaled(direction, -fs_dot(direction, held->directions[k]), held->directions[k]);
    return direction;
}

static bool holds(const hold *held, fs_vector3 direction)
{
    return held->count == 3 || fs_length(free_part(held, direction)) < SAME_DIRECTION;
}

static void add_to_hold(hold *held, const fs_nodal_value *given)
{
    if (holds(held, given->direction))
        return;
    const fs_vector3 rest = free_part(held, given->direction);
    const double lacking = given->value - fs_dot(held->displacement, given->direction);
    held->displacement = fs_add_scaled(held->displacement, lacking / fs_dot(rest, rest), rest);
    held->directions[held->count++] = fs_unit(rest);
}

typedef struct listed_value {
    const fs_nodal_value *value;
    int list;
    const struct listed_value *next; // at the same node
} listed_value;

typedef FS_GROWING(fs_nodal_value) value_list;

typedef struct {
    const fs_lineage *lineage;
    value_list *lists;
    // For each node of the first mesh.
    const listed_value **values;
    hold *holds;
    bool *is_held;
} prescription;

static bool names_all(const prescription *p, int list, const fs_parents *parents)
{
    for (int i = 0; i < parents->count; i++) {
        const listed_value *each = p->values[parents->nodes[i]];
        while (each && each->list != list)
            each = each->next;
        if (!each)
            return false;
    }
    return true;
}

// False if a parent is free in the value's direction, which may turn from place to place.
static bool interpolate_value(const prescription *p, const fs_parents *parents,
                              fs_nodal_value *value)
{
    double first = 0, change = 0; // so that a uniform value stays exact
    for (int i = 0; i < parents->count; i++) {
        const hold *held = &p->holds[parents->nodes[i]];
        const fs_vector3 direction =
            fs_value_moved_to(*value, p->lineage->first->positions[parents->nodes[i]]).direction;
        if (!holds(held, direction))
            return false;
        const double own = fs_dot(held->displacement, direction);
        first = i == 0 ? own : first;
        change += parents->weights[i] * (own - first);
    }
    value->value = first + change;
    return true;
}

static fs_status hold_new_node(const prescription *p, fs_index node)
{
    const fs_lineage *lineage = p->lineage;
    const fs_parents parents = fs_parents_of(lineage, node);
    hold held = {0};
    for (int takes_any = 0; takes_any < 2; takes_any++)
        for (int i = 0; i < parents.count; i++)
            for (const listed_value *each = p->values[parents.nodes[i]]; each; each = each->next) {
                fs_nodal_value value =
                    fs_value_moved_to(*each->value, lineage->fine->positions[node]);
                if (holds(&held, value.direction) ||
                    !(takes_any || names_all(p, each->list, &parents)) ||
                    !interpolate_value(p, &parents, &value))
                    continue;
                value.node = lineage->fine->node_ids[node];
                add_to_hold(&held, &value);
                FS_APPEND(lineage->pool, lineage->error, p->lists[each->list], value);
            }
    return FS_OK;
}

// Refinement may have moved a mid-edge node onto the true surface.
static fs_status keep_given_values(const prescription *p, int list, fs_nodal_values given,
                                   listed_value records[])
{
    const fs_lineage *lineage = p->lineage;
    for (size_t i = 0; i < given.count; i++) {
        fs_nodal_value value = given.items[i];
        const fs_index node = value.is_rotation ? -1 : fs_given_node(lineage, value.node);
        if (node >= 0) {
            const listed_value **last = &p->values[node];
            while (*last)
                last = (const listed_value **)&(*last)->next;
            records[i] = (listed_value){&given.items[i], list};
            *last = &records[i];
            p->is_held[node] = true;
            add_to_hold(&p->holds[node], &value);
            value = fs_value_moved_to(
                value,
                lineage->fine->positions[fs_id_map_find(&lineage->fine->node_map, value.node)]);
        }
        FS_APPEND(lineage->pool, lineage->error, p->lists[list], value);
    }
    return FS_OK;
}

fs_status fs_carry_prescribed(const fs_lineage *lineage, int list_count, fs_nodal_values lists[])
{
    FS_SCRATCH(scratch);
    const fs_index count = lineage->first->node_count;
    const prescription p = {lineage, FS_NEW(&scratch, value_list, list_count),
                            FS_NEW(&scratch, const listed_value *, count),
                            FS_NEW(&scratch, hold, count), FS_NEW(&scratch, bool, count)};
    for (int list = 0; list < list_count; list++) {
        listed_value *records = FS_NEW(&scratch, listed_value, lists[list].count);
        FS_CHECK_MEMORY(&scratch, lineage->error);
        FS_TRY(keep_given_values(&p, list, lists[list], records));
    }
    for (fs_index node = 0; list_count > 0 && node < lineage->fine->node_count; node++)
        if (fs_lies_among(lineage, node, p.is_held))
            FS_TRY(hold_new_node(&p, node));
    for (int list = 0; list < list_count; list++)
        lists[list] = (fs_nodal_values){p.lists[list].count, p.lists[list].items};
    return FS_OK;
}

static double interpolate(int count, const fs_index nodes[], const double weights[],
                          const double values[])
{
    double change = 0;
    for (int i = 1; i < count; i++)
        change += weights[i] * (values[nodes[i]] - values[nodes[0]]);
    return values[nodes[0]] + change;
}

fs_status fs_carry_temperatures(const fs_lineage *lineage, fs_id_lists linear,
                                fs_temperature_field *field)
{
    FS_SCRATCH(scratch);
    const fs_mesh *fine = lineage->fine;
    FS_TRY(fs_carry_elements(lineage, &field->linear_count, &field->linear, NULL));
    if (field->count == 0)
        return FS_OK;
    FS_TRY(fs_carry_elements(lineage, &linear.element_count, &linear.elements, NULL));
    double *given = FS_NEW(&scratch, double, lineage->first->node_count);
    bool *is_linear = FS_NEW(&scratch, bool, fine->node_count);
    fs_nodal_temperature *items = FS_NEW(lineage->pool, fs_nodal_temperature, fine->node_count);
    FS_CHECK_MEMORY(&scratch, lineage->error);
    FS_CHECK_MEMORY(lineage->pool, lineage->error);
    fs_spread_temperatures(lineage->first, field, given);
    for (size_t i = 0; i < linear.element_count; i++) {
        const fs_index part = fs_id_map_find(&fine->element_map, linear.elements[i]);
        for (int a = 0; a < fine->nodes_per_element; a++)
            is_linear[fs_element_nodes(fine, part)[a]] = true;
    }
    field->count = 0;
    field->items = items;
    for (fs_index node = 0; node < fine->node_count; node++) {
        const fs_first_place place = fs_first_place_of(fine, node);
        const fs_parents parents = fs_parents_of(lineage, node);
        const double value =
            is_linear[node] ? interpolate(place.count, place.corners, place.weights, given)
                            : interpolate(parents.count, parents.nodes, parents.weights, given);
        if (!isnan(value))
            items[field->count++] = (fs_nodal_temperature){fine->node_ids[node], value};
    }
    return FS_OK;
}

void fs_interpolate_axes(const fs_parents *parents, const fs_vector3 *const given[],
                         fs_vector3 axes[3])
{
    hold found = {0};
    for (int k = 0; k < 3; k++) {
        fs_vector3 sum = {0};
        for (int i = 0; i < parents->count; i++) {
            const fs_vector3 *own = given[parents->nodes[i]];
            sum = fs_add_scaled(sum, parents->weights[i], own ? own[k] : fs_axis(k));
        }
        axes[k] = fs_unit(free_part(&found, sum));
        found.directions[found.count++] = axes[k];
    }
}

fs_status fs_carry_rigid_members(const fs_lineage *lineage, fs_coupling_entry *coupling)
{
    FS_SCRATCH(scratch);
    const fs_index count = lineage->first->node_count;
    FS_GROWING(fs_coupling_member) members = {0};
    bool *is_member = FS_NEW(&scratch, bool, count);
    unsigned *components = FS_NEW(&scratch, unsigned, count);
    const fs_vector3 **axes = FS_NEW(&scratch, const fs_vector3 *, count);
    FS_CHECK_MEMORY(&scratch, lineage->error);
    const fs_index centre = fs_given_node(lineage, coupling->centre.node);
    if (centre >= 0) {
        is_member[centre] = true;
        components[centre] = FS_TRANSLATIONS;
    }
    for (size_t i = 0; i < coupling->member_count; i++) {
        const fs_coupling_member *member = &coupling->members[i];
        const fs_index node = fs_given_node(lineage, member->node);
        FS_APPEND(lineage->pool, lineage->error, members, *member);
        if (node < 0)
            continue;
        is_member[node] = true;
        components[node] |= member->components;
        axes[node] = member->axes;
    }
    for (fs_index node = 0; node < lineage->fine->node_count; node++) {
        if (!fs_lies_among(lineage, node, is_member))
            continue;
        const fs_parents parents = fs_parents_of(lineage, node);
        fs_coupling_member member = {lineage->fine->node_ids[node], FS_TRANSLATIONS, .weight = 1};
        bool has_axes = false;
        for (int i = 0; i < parents.count; i++) {
            member.components &= components[parents.nodes[i]];
            has_axes |= axes[parents.nodes[i]] != NULL;
        }
        if (has_axes && member.components != FS_TRANSLATIONS) {
            fs_vector3 *own = FS_NEW(lineage->pool, fs_vector3, 3);
            FS_CHECK_MEMORY(lineage->pool, lineage->error);
            fs_interpolate_axes(&parents, axes, own);
            member.axes = own;
        }
        FS_APPEND(lineage->pool, lineage->error, members, member);
    }
    coupling->member_count = members.count;
    coupling->members = members.items;
    return FS_OK;
}
