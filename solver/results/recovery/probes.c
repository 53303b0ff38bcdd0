// Displacement, recovered stress and strain between the nodes, by the element's shape functions.
#include "solver/results/recovery/cylindrical.h"
#include "solver/results/recovery/steps.h"

fs_stress fs_stress_at(const fs_model *model, const fs_results *results, const fs_mesh_point *at)
{
    const fs_mesh *mesh = model->mesh;
    const fs_index *points = fs_element_points(mesh, &results->points, at->element);
    const fs_element_type *type = fs_element_type_of(mesh, at->element);
    fs_basis basis;
    fs_basis_at(type, at->point, &basis);
    fs_stress stress = {0};
    for (int a = 0; a < type->node_count; a++)
        fs_stress_accumulate(&stress, basis.values[a], &results->stresses[points[a]]);
    return stress;
}

fs_probe_result fs_values_at(const fs_model *model, const fs_results *results,
                             const fs_mesh_point *at, fs_vector3 position)
{
    const fs_mesh *mesh = model->mesh;
    const fs_index *nodes = fs_element_nodes(mesh, at->element);
    const fs_index *points = fs_element_points(mesh, &results->points, at->element);
    const fs_element_type *type = fs_element_type_of(mesh, at->element);
    fs_basis basis;
    fs_basis_at(type, at->point, &basis);
    fs_probe_result values = {.stress = fs_stress_at(model, results, at)};
    for (int a = 0; a < type->node_count; a++) {
        values.displacement = fs_add_scaled(values.displacement, basis.values[a],
                                            results->equilibrium->displacements[nodes[a]]);
        const fs_strain strain = fs_total_strain(model, results, points[a]);
        fs_stress_accumulate(&values.strain, basis.values[a], &strain);
    }
    values.von_mises = fs_stress_invariants_of(&values.stress).von_mises;
    values.safety_factor = fs_safety_factor(
        &model->materials[model->element_materials[at->element]], values.von_mises);
    if (model->requests.cylinder.is_given) {
        const fs_cylindrical_frame frame =
            fs_cylindrical_frame_at(mesh, &model->requests.cylinder, position);
        values.cylindrical_displacement = fs_cylindrical_vector(&frame, values.displacement);
        values.cylindrical_stress = fs_cylindrical_stress(&frame, &values.stress);
    }
    return values;
}

fs_status fs_evaluate_probes(fs_pool *pool, const fs_model *model, fs_results *results,
                             fs_error *error)
{
    results->probes = FS_NEW(pool, fs_probe_result, model->probe_count);
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < model->probe_count; i++)
        results->probes[i] =
            fs_values_at(model, results, &model->probes[i].found, model->probes[i].position);
    return FS_OK;
}
