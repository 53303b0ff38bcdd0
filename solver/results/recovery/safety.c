// The safety factor against yielding, by von Mises's criterion.
#include "solver/results/recovery/steps.h"
#include "solver/results/recovery/yielding.h"

// Of equal values, the lowest node id wins.
static void consider(const fs_mesh *mesh, fs_peak *least, double value, fs_index node)
{
    if (value < least->value ||
        (value == least->value && mesh->node_ids[node] < mesh->node_ids[least->node]))
        *least = (fs_peak){.value = value, .node = node};
}

double fs_safety_factor(const fs_model *model, const fs_results *results, fs_index point,
                        double von_mises, double plastic_strain)
{
    const fs_material *material = &model->materials[fs_point_material(&results->points, point)];
    if (material->yield_strength == 0)
        return NAN;
    const double first_yield = fs_strength_at(model, results, point, 0),
                 strength = fmin(material->yield_strength, first_yield);
    if (plastic_strain > 0) // the stress that this strain would have caused without yielding
        von_mises = fmax(von_mises, first_yield + 3 * fs_lame_mu(material) * plastic_strain);
    return von_mises > strength / FS_GREATEST_SAFETY_FACTOR ? strength / von_mises
                                                            : FS_GREATEST_SAFETY_FACTOR;
}

fs_status fs_find_safety_factors(fs_pool *pool, const fs_step *step, fs_results *results,
                                 fs_error *error)
{
    const fs_model *model = step->model;
    if (!fs_has_yield_strength(model))
        return FS_OK;
    const fs_mesh *mesh = model->mesh;
    const fs_stress_points *points = &results->points;
    results->safety_factors = FS_NEW(pool, double, points->count);
    FS_CHECK_MEMORY(pool, error);
    fs_peak *overall = &results->min_safety_factor;
    overall->value = INFINITY;
#pragma omp parallel
    {
        fs_peak least = {.value = INFINITY};
#pragma omp for nowait
        for (fs_index point = 0; point < points->count; point++) {
            const double factor =
                fs_safety_factor(model, results, point, results->von_mises[point],
                                 results->plastic_strains ? results->plastic_strains[point] : 0);
            results->safety_factors[point] = factor;
            consider(mesh, &least, factor, fs_point_node(mesh, points, point));
        }
#pragma omp critical
        consider(mesh, overall, least.value, least.node);
    }
    overall->singularity = fs_singularity_of_peak(step, overall->node);
    return FS_OK;
}
