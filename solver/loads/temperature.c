// Temperatures as loads: by a formula, from a heat problem, or node by node.
#include "mesh/label.h"
#include "solver/loads/kinds.h"
#include "solver/loads/temperature_rises.h"

#include <string.h>

static fs_status check_elements(const fs_load_job *job, const fs_load_entry *setters[],
                                fs_error *error)
{
    const fs_model *model = job->step->model;
    const fs_load_entry *load = job->entry;
    for (fs_index i = 0; i < job->load->selection.element_count; i++) {
        const fs_index element = fs_loaded_element(job->load, i);
        const fs_material_entry *material =
            &job->description->materials[model->element_materials[element]];
        if (!material->has_expansion)
            return FS_REJECT(error, load->entry.where,
                             "load \"%s\" changes the temperature of material \"%s\" (%s:%ld), "
                             "which has no expansion\nGive that material an `expansion`.",
                             load->entry.name, material->entry.name, material->entry.where.file,
                             material->entry.where.line);
        if (load->kind != FS_LOAD_TEMPERATURE)
            continue;
        if (setters[element])
            return FS_REJECT(
                error, load->entry.where,
                "loads \"%s\" and \"%s\" both give the temperature of %s\n"
                "Keep their selections apart, or use `temperature_change`, which adds.",
                setters[element]->entry.name, load->entry.name,
                fs_element_label(model->mesh, element).text);
        setters[element] = load;
    }
    return FS_OK;
}

fs_status fs_build_temperature(const fs_load_job *job, const fs_load_entry *setters[],
                               fs_error *error)
{
    const fs_load_entry *entry = job->entry;
    FS_TRY(fs_select_for_load(job, FS_SELECT_ELEMENTS, error));
    job->load->kind = FS_THERMAL_LOAD;
    job->load->thermal = (fs_thermal_load){entry->values[0], entry->reference_temperature,
                                           entry->kind == FS_LOAD_TEMPERATURE,
                                           entry->takes_solved_field, &entry->temperatures};
    return check_elements(job, setters, error);
}

void fs_spread_temperatures(const fs_mesh *mesh, const fs_temperature_field *field, double values[])
{
#pragma omp parallel for
    for (fs_index node = 0; node < mesh->node_count; node++)
        values[node] = field->elsewhere;
    for (size_t i = 0; i < field->count; i++) {
        const fs_index node = fs_id_map_find(&mesh->node_map, field->items[i].node);
        if (node >= 0)
            values[node] = field->items[i].value;
    }
}

static bool feels_temperature(const fs_material_entry *material)
{
    const fs_nonlinear_law *law = material->law;
    return fs_depends_on_temperature(law) || (law && law->expansion.count > 0) ||
           (material->has_expansion && (material->orthotropy || material->expansion != 0));
}

// The first node that has no rise although an element at it needs one, or else the count of nodes.
static fs_index first_lacking(const fs_model *model, const fs_thermal_load *load)
{
    const fs_mesh *mesh = model->mesh;
    fs_index lacking = mesh->node_count;
#pragma omp parallel for reduction(min : lacking)
    for (fs_index element = 0; element < mesh->element_count; element++) {
        if (isnan(load->references[model->element_materials[element]]))
            continue;
        const fs_index *nodes = fs_element_nodes(mesh, element);
        for (int a = 0; a < fs_element_type_of(mesh, element)->node_count; a++)
            lacking = isnan(load->nodal_rises[nodes[a]]) ? FS_MIN(lacking, nodes[a]) : lacking;
    }
    return lacking;
}

fs_status fs_build_nodal_temperatures(const fs_load_job *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = job->step->model->mesh;
    const fs_load_entry *entry = job->entry;
    fs_applied_load *load = job->load;
    double *actual = FS_NEW(&scratch, double, mesh->node_count),
           *rises = FS_NEW(load->pool, double, mesh->node_count),
           *references = FS_NEW(load->pool, double, job->description->material_count);
    double *stress_free = entry->stress_free && fs_needs_temperatures(job->step->model)
                              ? FS_NEW(load->pool, double, mesh->node_count)
                              : NULL;
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(load->pool, error);
    fs_spread_temperatures(mesh, &entry->temperatures, actual);
    if (entry->stress_free)
        fs_spread_temperatures(mesh, entry->stress_free, rises);
    if (stress_free)
        memcpy(stress_free, rises, (size_t)mesh->node_count * sizeof *rises);
    for (fs_index node = 0; node < mesh->node_count; node++)
        rises[node] = actual[node] - rises[node];
    for (int i = 0; i < job->description->material_count; i++) {
        const fs_material_entry *material = &job->description->materials[i];
        references[i] = !feels_temperature(material) ? NAN
                        : entry->stress_free         ? 0
                                                     : material->reference_temperature;
    }
    load->kind = FS_THERMAL_LOAD;
    load->selection.element_count = mesh->element_count;
    load->thermal = (fs_thermal_load){.is_absolute = true,
                                      .listed = &entry->temperatures,
                                      .nodal_rises = rises,
                                      .references = references,
                                      .nodal_references = stress_free};
    const fs_index lacking = first_lacking(job->step->model, &load->thermal);
    if (lacking == mesh->node_count)
        return FS_OK;
    return FS_REJECT(error, load->where,
                     "%s has no %stemperature, and its material %s\nGive every node one.",
                     fs_node_label(mesh, lacking).text, isnan(actual[lacking]) ? "" : "initial ",
                     fs_needs_temperatures(job->step->model) ? "depends on it" : "expands");
}
