// Displacement and recovered stress between the nodes, by the element's shape functions.
#include "mesh/tetrahedron.h"
#include "solver/recovery/steps.h"

static fs_probe_result interpolate(const fs_mesh *mesh, const fs_results *results,
                                   const fs_mesh_point *at)
{
    const fs_index *nodes = fs_element_nodes(mesh, at->element);
    const fs_index *points = fs_element_points(mesh, &results->points, at->element);
    double shapes[FS_MAX_ELEMENT_NODES];
    fs_shape_values(mesh->nodes_per_element, at->point, shapes);
    fs_probe_result probe = {0};
    for (int a = 0; a < mesh->nodes_per_element; a++) {
        probe.displacement = fs_add_scaled(probe.displacement, shapes[a],
                                           results->equilibrium->displacements[nodes[a]]);
        fs_stress_accumulate(&probe.stress, shapes[a], &results->stresses[points[a]]);
    }
    probe.von_mises = fs_stress_invariants_of(&probe.stress).von_mises;
    return probe;
}

fs_status fs_evaluate_probes(fs_pool *pool, const fs_model *model, fs_results *results,
                             fs_error *error)
{
    results->probes = FS_NEW(pool, fs_probe_result, model->probe_count);
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < model->probe_count; i++)
        results->probes[i] = interpolate(model->mesh, results, &model->probes[i].found);
    return FS_OK;
}
