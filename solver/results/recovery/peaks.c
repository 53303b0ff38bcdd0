// The largest displacement and von Mises stress. Of equal values, the lowest node id wins.
#include "solver/results/recovery/steps.h"

void fs_find_peaks(const fs_step *step, fs_results *results)
{
    const fs_mesh *mesh = step->model->mesh;
    results->max_displacement = results->max_von_mises = (fs_peak){0};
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
    results->max_von_mises.singularity = fs_singularity_of_peak(step, results->max_von_mises.node);
}

fs_index fs_furthest_node(const fs_mesh *mesh, const fs_vector3 displacements[])
{
    fs_peak furthest = {0};
    for (fs_index node = 0; node < mesh->node_count; node++)
        fs_consider_peak(mesh, &furthest, fs_dot(displacements[node], displacements[node]), node);
    return furthest.node;
}
