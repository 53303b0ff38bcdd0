#include "io/refined_deck/entries.h"

#include "io/refined_deck/fields.h"
#include "io/refined_deck/id_lists.h"
#include "io/refined_deck/nodal_loads.h"
#include "mesh/read/growing.h"
#include "solver/constraints/ties.h"

// A distributing coupling's weights are the shares of a load. Members with the same components are
// spread together.
static fs_status carry_weights(const fs_lineage *lineage, fs_coupling_entry *coupling)
{
    FS_SCRATCH(scratch);
    if (coupling->member_count == 0)
        return FS_OK;
    const fs_coupling_member *end = coupling->members + coupling->member_count;
    FS_GROWING(fs_coupling_member) members = {0};
    for (unsigned components = 0; components <= FS_ALL_COMPONENTS; components++) {
        FS_GROWING(fs_nodal_value) given = {0};
        for (const fs_coupling_member *member = coupling->members; member < end; member++)
            if (member->components == components && member->axes)
                FS_APPEND(lineage->pool, lineage->error, members, *member);
            else if (member->components == components)
                FS_APPEND(&scratch, lineage->error, given,
                          (fs_nodal_value){member->node, fs_axis(0), member->weight});
        fs_nodal_values weights = {given.count, given.items};
        if (given.count > 0)
            FS_TRY(fs_carry_nodal_loads(lineage, FS_SCALARS, 1, &weights, NULL));
        for (size_t i = 0; i < weights.count; i++)
            FS_APPEND(lineage->pool, lineage->error, members,
                      (fs_coupling_member){weights.items[i].node, components,
                                           .weight = weights.items[i].value});
    }
    coupling->member_count = members.count;
    coupling->members = members.items;
    return FS_OK;
}

fs_status fs_carry_part(const fs_lineage *lineage, fs_description *description)
{
    fs_discrete_parts *parts = &description->discrete;
    description->materials = FS_COPY(lineage, description->materials, description->material_count);
    description->ties = FS_COPY(lineage, description->ties, description->tie_count);
    description->contacts = FS_COPY(lineage, description->contacts, description->contact_count);
    description->bolts = FS_COPY(lineage, description->bolts, description->bolt_count);
    description->couplings = FS_COPY(lineage, description->couplings, description->coupling_count);
    fs_equation_entry *equations = FS_COPY(lineage, parts->equations, parts->equation_count);
    parts->equations = equations;
    FS_CHECK_MEMORY(lineage->pool, lineage->error);
    for (int i = 0; i < description->material_count; i++)
        FS_TRY(fs_carry_region(lineage, &description->materials[i].entry.region, NULL));
    for (int i = 0; i < description->tie_count; i++) {
        FS_TRY(fs_carry_region(lineage, &description->ties[i].entry.region, NULL));
        FS_TRY(fs_carry_region(lineage, &description->ties[i].other_side, NULL));
    }
    for (int i = 0; i < description->contact_count; i++) {
        FS_TRY(fs_carry_region(lineage, &description->contacts[i].entry.region, NULL));
        FS_TRY(fs_carry_region(lineage, &description->contacts[i].other_side, NULL));
    }
    for (int i = 0; i < description->bolt_count; i++)
        FS_TRY(fs_carry_region(lineage, &description->bolts[i].entry.region, NULL));
    for (int i = 0; i < description->coupling_count; i++) {
        fs_coupling_entry *coupling = &description->couplings[i];
        FS_TRY(fs_carry_region(lineage, &coupling->entry.region, NULL));
        FS_TRY((coupling->is_rigid ? fs_carry_rigid_members : carry_weights)(lineage, coupling));
    }
    for (size_t i = 0; i < parts->equation_count; i++)
        if (equations[i].is_mean)
            FS_TRY(fs_carry_nodal_loads(lineage, FS_FORCES, 1, &equations[i].terms, NULL));
    return FS_OK;
}

fs_status fs_carry_supports(const fs_lineage *lineage, fs_description *description)
{
    FS_SCRATCH(scratch);
    const int count = description->support_count;
    description->supports = FS_COPY(lineage, description->supports, count);
    fs_nodal_values *lists = FS_NEW(&scratch, fs_nodal_values, count);
    FS_CHECK_MEMORY(lineage->pool, lineage->error);
    FS_CHECK_MEMORY(&scratch, lineage->error);
    for (int i = 0; i < count; i++)
        lists[i] = description->supports[i].listed;
    FS_TRY(fs_carry_prescribed(lineage, count, lists));
    for (int i = 0; i < count; i++)
        description->supports[i].listed = lists[i];
    return FS_OK;
}

// Gives each part of a region's elements or faces the value of its whole. NULL stays NULL.
static const void *copy_for_parts(const fs_lineage *lineage, const fs_region *region,
                                  const size_t origins[], const void *values, size_t size)
{
    if (!values || !origins)
        return values;
    const size_t count = region->places->ids->element_count + region->places->ids->face_count;
    char *copies = fs_allocate(lineage->pool, count, size);
    for (size_t i = 0; copies && i < count; i++)
        memcpy(copies + i * size, (const char *)values + origins[i] * size, size);
    return copies;
}

static fs_status carry_load(const fs_lineage *lineage, fs_load_entry *load)
{
    const size_t *origins = NULL;
    FS_TRY(fs_carry_region(lineage, &load->entry.region, &origins));
    load->listed_vectors = copy_for_parts(lineage, &load->entry.region, origins,
                                          load->listed_vectors, sizeof(fs_vector3));
    fs_temperature_field *stress_free =
        load->stress_free ? FS_COPY(lineage, load->stress_free, 1) : NULL;
    FS_CHECK_MEMORY(lineage->pool, lineage->error);
    load->stress_free = stress_free;
    const fs_id_lists linear = {.element_count = load->temperatures.linear_count,
                                .elements = load->temperatures.linear};
    if (stress_free)
        FS_TRY(fs_carry_temperatures(lineage, linear, stress_free));
    FS_TRY(fs_carry_temperatures(lineage, linear, &load->temperatures));
    return fs_carry_face_loads(lineage, &load->face_count, &load->faces);
}

// Forces that come from an acceleration act on point masses, and stay with them.
static bool lists_applied_forces(const fs_load_entry *load)
{
    return load->kind == FS_LOAD_NODAL_FORCES && fs_length(load->vector) == 0;
}

fs_status fs_carry_loads(const fs_lineage *lineage, fs_description *description)
{
    FS_SCRATCH(scratch);
    const int count = description->load_count;
    fs_load_entry *loads = FS_NEW(lineage->pool, fs_load_entry, 2 * (size_t)count);
    fs_nodal_values *forces = FS_NEW(&scratch, fs_nodal_values, count),
                    *staying = FS_NEW(&scratch, fs_nodal_values, count);
    FS_CHECK_MEMORY(lineage->pool, lineage->error);
    FS_CHECK_MEMORY(&scratch, lineage->error);
    for (int i = 0; i < count; i++) {
        loads[i] = description->loads[i];
        FS_TRY(carry_load(lineage, &loads[i]));
        if (lists_applied_forces(&loads[i]))
            forces[i] = loads[i].forces;
    }
    FS_TRY(fs_carry_nodal_loads(lineage, FS_FORCES, count, forces, staying));
    description->loads = loads;
    for (int i = 0; i < count; i++) {
        if (lists_applied_forces(&loads[i]))
            loads[i].forces = forces[i];
        if (staying[i].count > 0) { // as a load of their own, they are known for point loads
            loads[description->load_count] = loads[i];
            loads[description->load_count++].forces = staying[i];
        }
    }
    return FS_OK;
}

static fs_status take_nodal_values(const fs_lineage *lineage, fs_nodal_values list,
                                   fs_thermal_entry *thermal)
{
    fs_region *region = &thermal->entry.region;
    int64_t *nodes = FS_NEW(lineage->pool, int64_t, list.count);
    double *values = FS_NEW(lineage->pool, double, list.count);
    fs_id_lists *ids = FS_NEW(lineage->pool, fs_id_lists, 1);
    region->places = FS_COPY(lineage, region->places, 1);
    FS_CHECK_MEMORY(lineage->pool, lineage->error);
    for (size_t i = 0; i < list.count; i++) {
        nodes[i] = list.items[i].node;
        values[i] = list.items[i].value;
    }
    *ids = (fs_id_lists){list.count, .nodes = nodes};
    region->places->ids = ids;
    thermal->listed_values = thermal->listed_ambients = values;
    return FS_OK;
}

// Fixed temperatures are carried over like supports along x, and nodal flows like forces.
static fs_status carry_thermal_nodes(const fs_lineage *lineage, fs_thermal_kind kind, int count,
                                     fs_thermal_entry entries[])
{
    FS_SCRATCH(scratch);
    fs_nodal_values *lists = FS_NEW(&scratch, fs_nodal_values, count);
    for (int i = 0; i < count; i++) {
        const fs_id_lists *ids = entries[i].entry.region.places->ids;
        const size_t node_count = entries[i].kind == kind ? ids->node_count : 0;
        fs_nodal_value *values = FS_NEW(&scratch, fs_nodal_value, node_count);
        FS_CHECK_MEMORY(&scratch, lineage->error);
        for (size_t k = 0; k < node_count; k++)
            values[k] = (fs_nodal_value){ids->nodes[k], fs_axis(0), entries[i].listed_values[k]};
        lists[i] = (fs_nodal_values){node_count, values};
    }
    FS_TRY(kind == FS_THERMAL_TEMPERATURE
               ? fs_carry_prescribed(lineage, count, lists)
               : fs_carry_nodal_loads(lineage, FS_SCALARS, count, lists, NULL));
    for (int i = 0; i < count; i++)
        if (entries[i].kind == kind)
            FS_TRY(take_nodal_values(lineage, lists[i], &entries[i]));
    return FS_OK;
}

fs_status fs_carry_thermal(const fs_lineage *lineage, fs_description *description)
{
    const int count = description->thermal_count;
    if (count == 0)
        return FS_OK;
    fs_thermal_entry *entries = description->thermal =
        FS_COPY(lineage, description->thermal, count);
    FS_CHECK_MEMORY(lineage->pool, lineage->error);
    for (fs_thermal_entry *each = entries; each < entries + count; each++) {
        if (each->kind == FS_THERMAL_TEMPERATURE || each->kind == FS_THERMAL_NODAL_FLOW)
            continue;
        fs_region *region = &each->entry.region;
        const size_t *origins = NULL;
        FS_TRY(fs_carry_region(lineage, region, &origins));
        each->listed_values =
            copy_for_parts(lineage, region, origins, each->listed_values, sizeof(double));
        each->listed_ambients =
            copy_for_parts(lineage, region, origins, each->listed_ambients, sizeof(double));
        FS_CHECK_MEMORY(lineage->pool, lineage->error);
    }
    FS_TRY(carry_thermal_nodes(lineage, FS_THERMAL_TEMPERATURE, count, entries));
    return carry_thermal_nodes(lineage, FS_THERMAL_NODAL_FLOW, count, entries);
}
