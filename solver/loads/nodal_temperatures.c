// Temperatures at nodes, taken to the Gauss points by the elements' shape functions.
#include "mesh/element/tetrahedron.h"
#include "mesh/label.h"
#include "solver/loads/kinds.h"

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

// A 4-node element has one strain, so it takes the mean.
fs_status fs_find_temperature_shapes(fs_pool *pool, const fs_mesh *mesh,
                                     const fs_temperature_field *field,
                                     fs_temperature_shapes *shapes, fs_error *error)
{
    *shapes = (fs_temperature_shapes){
        .is_linear = field->linear_count > 0 ? FS_NEW(pool, bool, mesh->element_count) : NULL};
    FS_CHECK_MEMORY(pool, error);
    for (int q = 0; q < FS_GAUSS_POINTS; q++) {
        const double *point = mesh->nodes_per_element == 4
                                  ? (const double[]){0.25, 0.25, 0.25, 0.25}
                                  : FS_GAUSS_COORDINATES[q];
        fs_shape_values(mesh->nodes_per_element, point, shapes->plain[q]);
        fs_shape_values(4, point, shapes->linear[q]);
    }
    for (size_t i = 0; i < field->linear_count; i++) {
        const fs_index element = fs_id_map_find(&mesh->element_map, field->linear[i]);
        if (element >= 0)
            shapes->is_linear[element] = true;
    }
    return FS_OK;
}

static bool expands(const fs_material_entry *material)
{
    return material->has_expansion && (material->orthotropy || material->expansion != 0);
}

fs_status fs_apply_nodal_temperatures(const fs_description *description, const fs_load_entry *load,
                                      fs_model *model, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    double *actual = FS_NEW(&scratch, double, mesh->node_count),
           *stress_free = FS_NEW(&scratch, double, mesh->node_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_begin_temperature_rises(model, error));
    fs_spread_temperatures(mesh, &load->temperatures, actual);
    if (load->stress_free)
        fs_spread_temperatures(mesh, load->stress_free, stress_free);

    fs_temperature_shapes shapes;
    FS_TRY(fs_find_temperature_shapes(&scratch, mesh, &load->temperatures, &shapes, error));
    fs_index lacking = mesh->node_count;
#pragma omp parallel for reduction(min : lacking)
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_material_entry *material =
            &description->materials[model->element_materials[element]];
        const double reference = load->stress_free ? 0 : material->reference_temperature;
        double *rises = model->load_case.temperature_rises + FS_GAUSS_POINTS * (size_t)element;
        for (int a = 0; a < mesh->nodes_per_element && expands(material); a++) {
            const fs_index node = fs_element_nodes(mesh, element)[a];
            const double rise = actual[node] - stress_free[node] - reference;
            lacking = isnan(rise) ? FS_MIN(lacking, node) : lacking;
            for (int q = 0; q < FS_GAUSS_POINTS; q++)
                rises[q] += fs_temperature_weights(&shapes, element, q)[a] * rise;
        }
    }
    if (lacking == mesh->node_count)
        return FS_OK;
    return FS_REJECT(error, load->entry.where,
                     "%s has no %stemperature, and its material expands\nGive every node one.",
                     fs_node_label(mesh, lacking).text, isnan(actual[lacking]) ? "" : "initial ");
}
