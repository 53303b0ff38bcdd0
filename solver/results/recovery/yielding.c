#include "solver/results/recovery/yielding.h"

#include "mesh/measure.h"
#include "solver/fem/extrapolation.h"
#include "solver/results/recovery/steps.h"

bool fs_has_yielded(const fs_step *step, fs_index element)
{
    if (!step->load_case.deformation)
        return false;
    double strains[FS_MAX_RULE_POINTS];
    fs_gauss_plastic_strains(step, element, strains);
    for (int q = 0; q < fs_element_type_of(step->model->mesh, element)->gauss.count; q++)
        if (strains[q] > 0)
            return true;
    return false;
}

// From differences, so that a uniform field stays exactly uniform.
static void extrapolate(const fs_element_type *type, const double at_points[], double at_nodes[])
{
    for (int a = 0; a < type->node_count; a++) {
        at_nodes[a] = at_points[0];
        for (int q = 1; q < type->gauss.count; q++)
            at_nodes[a] += type->extrapolation[a][q] * (at_points[q] - at_points[0]);
    }
}

void fs_element_plastic_strain(const fs_step *step, fs_index element, double at_nodes[])
{
    const fs_element_type *type = fs_element_type_of(step->model->mesh, element);
    double strains[FS_MAX_RULE_POINTS];
    fs_gauss_plastic_strains(step, element, strains);
    extrapolate(type, strains, at_nodes);
    for (int a = 0; a < type->node_count; a++)
        at_nodes[a] = fmax(at_nodes[a], 0);
}

static fs_element_sample sample_plastic_strain(const fs_step *step, const void *unused,
                                               fs_index element, fs_element_room *room)
{
    (void)unused;
    fs_element_plastic_strain(step, element, room->scalar);
    const fs_mesh *mesh = step->model->mesh;
    return (fs_element_sample){room->scalar, fs_shape_reliability(step->model, element,
                                                                  fs_element_type_of(mesh, element),
                                                                  fs_corner_volume(mesh, element))};
}

static fs_element_sample sample_temperature(const fs_step *step, const void *temperatures,
                                            fs_index element, fs_element_room *room)
{
    const fs_mesh *mesh = step->model->mesh;
    extrapolate(fs_element_type_of(mesh, element),
                (const double *)temperatures + (size_t)fs_most_gauss_points(mesh) * (size_t)element,
                room->scalar);
    return (fs_element_sample){room->scalar, 1};
}

fs_status fs_recover_plastic_strains(fs_pool *pool, const fs_step *step, fs_results *results,
                                     fs_error *error)
{
    const fs_model *model = step->model;
    if (!fs_has_plastic_material(model))
        return FS_OK;
    const fs_stress_points *points = &results->points;
    const double *temperatures = step->load_case.temperatures;
    results->plastic_strains = FS_NEW(pool, double, points->count);
    results->material_temperatures = temperatures ? FS_NEW(pool, double, points->count) : NULL;
    FS_CHECK_MEMORY(pool, error);
    if (temperatures)
        FS_TRY(fs_average_at_points((fs_element_field){step, temperatures, 1, sample_temperature},
                                    points, NULL, results->material_temperatures, error));
    if (!step->load_case.deformation)
        return FS_OK;
    FS_TRY(fs_average_at_points((fs_element_field){step, NULL, 1, sample_plastic_strain}, points,
                                NULL, results->plastic_strains, error));
    fs_peak *peak = &results->max_plastic_strain;
    for (fs_index point = 0; point < points->count; point++)
        fs_consider_peak(model->mesh, peak, results->plastic_strains[point],
                         fs_point_node(model->mesh, points, point));
    peak->singularity = peak->value > 0 ? fs_singularity_of_peak(step, peak->node) : FS_SMOOTH;
    return FS_OK;
}

// The centre of the yield surface is at most as far out as steady loading would have taken it.
static double strength_in_column(const fs_hardening *table, int column, fs_table_place temperature)
{
    return fs_value_at_place(table->radii, table->count, column, temperature) +
           (table->shifts ? fs_value_at_place(table->shifts, table->count, column, temperature)
                          : 0);
}

double fs_strength_at(const fs_model *model, const fs_results *results, fs_index point,
                      double plastic_strain)
{
    const fs_material *material = &model->materials[fs_point_material(&results->points, point)];
    if (!fs_is_plastic(material->law))
        return INFINITY;
    const fs_hardening *table = &material->law->hardening;
    const fs_table_place strain = fs_place_among(table->count, table->strains, plastic_strain),
                         temperature = fs_place_among(table->temperature_count, table->temperatures,
                                                      results->material_temperatures
                                                          ? results->material_temperatures[point]
                                                          : material->reference_temperature);
    const double first = strength_in_column(table, strain.first, temperature);
    return first + strain.share * (strength_in_column(table, strain.second, temperature) - first);
}

void fs_limit_stress(fs_stress *stress, double strength)
{
    const double von_mises = fs_stress_invariants_of(stress).von_mises,
                 mean = (stress->values[0] + stress->values[1] + stress->values[2]) / 3;
    for (int i = 0; von_mises > strength && i < FS_STRESS_COMPONENTS; i++)
        stress->values[i] -= (1 - strength / von_mises) * (stress->values[i] - (i < 3 ? mean : 0));
}

void fs_limit_recovered_stresses(const fs_model *model, fs_results *results)
{
#pragma omp parallel for
    for (fs_index point = 0; point < results->points.count; point++) {
        const double strength =
            fs_strength_at(model, results, point, results->plastic_strains[point]);
        if (results->von_mises[point] <= strength)
            continue;
        fs_limit_stress(&results->stresses[point], strength);
        results->von_mises[point] = strength;
        results->principal_stresses[point] =
            fs_stress_invariants_of(&results->stresses[point]).principal;
    }
}

// The plastic strain may be twice what it seems, and take up the error of the stress as well.
void fs_limit_errors_of_hot_spots(const fs_model *model, fs_results *results)
{
    for (fs_hot_spot *spot = results->hot_spots;
         spot < results->hot_spots + results->hot_spot_count; spot++) {
        const fs_index point = spot->peak.node;
        if (results->von_mises[point] != spot->peak.value) // it lies in the node's other material
            continue;
        const double strain =
            results->plastic_strains[point] +
            fs_plastic_strain_of(&model->materials[fs_point_material(&results->points, point)],
                                 spot->error * spot->peak.value);
        spot->error =
            fmin(spot->error,
                 fmax(fs_strength_at(model, results, point, 2 * strain) / spot->peak.value - 1, 0));
    }
}
