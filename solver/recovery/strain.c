// Strain from the recovered stress, by Hooke's law.
#include "solver/recovery/steps.h"

fs_strain fs_total_strain(const fs_model *model, const fs_results *results, fs_index point)
{
    const fs_material *material = &model->materials[fs_point_material(&results->points, point)];
    return fs_strain_from_stress(material, &results->stresses[point]);
}
