#include "solver/constraints/equations.h"
#include "solver/loads/heat/building.h"
#include "solver/model/building.h"

#include <string.h>

static fs_status check_conductivities(const fs_description *description, fs_error *error)
{
    for (int i = 0; i < description->material_count; i++) {
        const fs_material_entry *material = &description->materials[i];
        if (!(material->conductivity > 0))
            return FS_REJECT(error, material->entry.where,
                             "material \"%s\" has no conductivity, which heat conduction needs\n"
                             "Give it a `conductivity` above 0.",
                             material->entry.name);
    }
    return FS_OK;
}

// Couplings and other constraints between displacements carry no heat.
static bool is_perfect_tie(const fs_relation *relation)
{
    return strcmp(relation->role, "tie") == 0 && !relation->has_crossing;
}

static fs_status keep_ties(const fs_model *part, fs_thermal_model *model, fs_error *error)
{
    fs_model *tied = &model->part;
    fs_pool *pool = &model->step.pool;
    *tied = (fs_model){.path = part->path,
                       .mesh = part->mesh,
                       .units = part->units,
                       .solver_tolerance = part->solver_tolerance,
                       .trusts_slivers = part->trusts_slivers,
                       .volume = part->volume,
                       .material_count = part->material_count,
                       .materials = part->materials,
                       .element_materials = part->element_materials,
                       .joints = part->joints,
                       .singularities = part->singularities};
    FS_TRY(fs_begin_step(tied, &model->step, error));
    tied->equations = FS_NEW(pool, fs_equations, 1);
    FS_CHECK_MEMORY(pool, error);
    tied->equations->pool = pool;
    const fs_equations *all = part->equations;
    for (size_t i = 0; i < all->relations.count; i++)
        if (is_perfect_tie(&all->relations.items[i]))
            FS_TRY(fs_add_relation(tied->equations, all->relations.items[i], error));
    for (size_t i = 0; i < all->crossings.count; i++)
        FS_APPEND(pool, error, model->crossings, all->crossings.items[i]);
    return FS_OK;
}

static void name_flows(fs_thermal_model *model)
{
    for (int i = 0; i < model->description->thermal_count; i++) {
        const fs_thermal_entry *thermal = &model->description->thermal[i];
        int flow = model->flow_count - 1;
        while (flow >= 0 && strcmp(model->flows[flow].name, thermal->entry.name) != 0)
            flow--;
        if (flow < 0) {
            flow = model->flow_count++;
            model->flows[flow] = (fs_heat_flow){thermal->entry.name, thermal->kind};
        }
        model->flow_of_entries[i] = flow;
    }
}

fs_status fs_build_thermal_model(const fs_description *description, const fs_model *part,
                                 fs_heat_contact contact, fs_thermal_model *model,
                                 fs_warnings *warnings, fs_error *error)
{
    *model = (fs_thermal_model){.description = description};
    FS_TRY(check_conductivities(description, error));
    FS_TRY(keep_ties(part, model, error));
    fs_pool *pool = &model->step.pool;
    const fs_index node_count = part->mesh->node_count;
    model->flows = FS_NEW(pool, fs_heat_flow, description->thermal_count);
    model->flow_of_entries = FS_NEW(pool, int, description->thermal_count);
    model->datums = FS_NEW(pool, double, node_count);
    model->inflows = FS_NEW(pool, double, node_count);
    model->prescribed = FS_NEW(pool, double, node_count);
    model->is_fixed = FS_NEW(pool, bool, node_count);
    FS_CHECK_MEMORY(pool, error);
    name_flows(model);

    FS_TRY(fs_close_contacts(model, part, contact, error));
    FS_TRY(fs_fix_temperatures(model, warnings, error));
    FS_TRY(fs_apply_heat_inputs(model, warnings, error));
    FS_TRY(fs_choose_datums(model, error));
    FS_TRY(fs_assemble_films(model, error));
    FS_TRY(fs_assemble_crossings(model, error));
    return fs_tie_temperatures(model, error);
}
