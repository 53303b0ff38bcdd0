// The largest displacement and von Mises stress. Of equal values, the lowest node id wins.
#include "solver/recovery/steps.h"

// A singularity spoils the stress throughout the elements that touch it.
fs_singularity fs_singularity_near(const fs_model *model, fs_index node)
{
    if (model->singularities[node] != FS_SMOOTH)
        return model->singularities[node];
    const fs_mesh *mesh = model->mesh;
    const fs_lists *around = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, node);
    int strongest = FS_SMOOTH;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_index *nodes = fs_element_nodes(mesh, around->items[k]);
        if (fs_place_in_element(mesh, nodes, node) < 0)
            continue;
        for (int a = 0; a < mesh->nodes_per_element; a++)
            strongest = FS_MAX(strongest, model->singularities[nodes[a]]);
    }
    return (fs_singularity)strongest;
}

void fs_find_peaks(const fs_model *model, fs_results *results)
{
    const fs_mesh *mesh = model->mesh;
#pragma omp parallel
    {
        fs_peak displacement = {0}, stress = {0};
#pragma omp for nowait
        for (fs_index point = 0; point < results->points.count; point++) {
            const fs_index node = fs_point_node(mesh, &results->points, point);
            fs_consider_peak(mesh, &displacement,
                             fs_safe_length(results->equilibrium->displacements[node]), node);
            fs_consider_peak(mesh, &stress, results->von_mises[point], node);
        }
#pragma omp critical
        {
            fs_consider_peak(mesh, &results->max_displacement, displacement.value,
                             displacement.node);
            fs_consider_peak(mesh, &results->max_von_mises, stress.value, stress.node);
        }
    }
    results->max_von_mises.singularity = fs_singularity_near(model, results->max_von_mises.node);
}
