// The heat flux at a point is the mean of its elements' fluxes there, weighted as stresses are.
#include "base/numeric/host_vector.h"
#include "solver/fem/element_flux.h"
#include "solver/fem/heat.h"
#include "solver/fem/reliability.h"
#include "solver/results/heat/results.h"
#include "solver/results/recovery/steps.h"

typedef struct {
    fs_vector3 at_corners[4]; // of a linear field
    double reliability;
} element_flux;

// From the Gauss points, extrapolated to the corners.
FS_SPECIALISED element_flux flux_of(const fs_thermal_model *model, const double *rises,
                                    fs_index element, int node_count)
{
    const fs_mesh *mesh = model->part.mesh;
    fs_vector3 samples[FS_GAUSS_POINTS], centre = {0}, mean = {0};
    double volumes[FS_GAUSS_POINTS], volume = 0;
    fs_gauss_fluxes_of(mesh, fs_conductivity(model, element), rises, element, node_count, samples,
                       volumes);
    for (int q = 0; q < FS_GAUSS_POINTS; q++) {
        volume += volumes[q] / FS_GAUSS_POINTS;
        centre = fs_add_scaled(centre, 1.0 / FS_GAUSS_POINTS, samples[q]);
        mean = fs_add_scaled(mean, volumes[q] / FS_GAUSS_POINTS, samples[q]);
    }
    const double folding = mesh->curved[element] ? fs_folding(volumes, volume) : 0;
    element_flux flux = {.reliability = fs_shape_reliability(&model->part, element, volume) *
                                        fs_folded_reliability(folding)};
    for (int a = 0; a < 4; a++) {
        const fs_vector3 extrapolated = fs_add_scaled(centre, 1 / (FS_GAUSS_NEAR - FS_GAUSS_FAR),
                                                      fs_subtract(samples[a], centre));
        flux.at_corners[a] =
            fs_add_scaled(fs_scale(1 - folding, extrapolated), folding / volume, mean);
    }
    return flux;
}

// Sums at the points that fs_node_corner leads to this corner, so no two threads share one.
static void gather_at_corner(const fs_mesh *mesh, const fs_stress_points *points,
                             const element_flux elements[], fs_index corner, fs_vector3 fluxes[],
                             double weights[])
{
    const fs_lists *around = &mesh->corner_elements;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const element_flux *own = &elements[around->items[k]];
        const fs_index *nodes = fs_element_nodes(mesh, around->items[k]),
                       *places = fs_element_points(mesh, points, around->items[k]);
        for (int a = 0; a < mesh->nodes_per_element; a++) {
            const int first = a < 4 ? a : FS_EDGE_CORNERS[a - 4][0],
                      second = a < 4 ? a : FS_EDGE_CORNERS[a - 4][1];
            if (FS_MIN(nodes[first], nodes[second]) != corner)
                continue;
            fluxes[places[a]] =
                fs_add_scaled(fluxes[places[a]], own->reliability / 2,
                              fs_add(own->at_corners[first], own->at_corners[second]));
            weights[places[a]] += own->reliability;
        }
    }
}

static fs_status recover_fluxes(const fs_thermal_model *model, const fs_stress_points *points,
                                const double *rises, fs_vector3 fluxes[], fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->part.mesh;
    element_flux *elements = FS_NEW(&scratch, element_flux, mesh->element_count);
    double *weights = FS_NEW(&scratch, double, points->count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        elements[element] = mesh->nodes_per_element == 4
                                ? flux_of(model, rises, element, 4)
                                : flux_of(model, rises, element, FS_MAX_ELEMENT_NODES);
#pragma omp parallel for
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        gather_at_corner(mesh, points, elements, corner, fluxes, weights);
#pragma omp parallel for
    for (fs_index point = 0; point < points->count; point++)
        fluxes[point] = fs_scale(1 / weights[point], fluxes[point]);
    return FS_OK;
}

static void find_extremes(const fs_mesh *mesh, const fs_stress_points *points,
                          fs_heat_results *results)
{
    fs_peak *const peaks[] = {&results->max_temperature, &results->min_temperature,
                              &results->max_flux};
    for (int i = 0; i < 3; i++)
        *peaks[i] = (fs_peak){.value = -INFINITY};
#pragma omp parallel
    {
        fs_peak own[3] = {{.value = -INFINITY}, {.value = -INFINITY}, {.value = -INFINITY}};
#pragma omp for nowait
        for (fs_index point = 0; point < points->count; point++) {
            const fs_index node = fs_point_node(mesh, points, point);
            fs_consider_peak(mesh, &own[0], results->temperatures[node], node);
            fs_consider_peak(mesh, &own[1], -results->temperatures[node], node);
            fs_consider_peak(mesh, &own[2], fs_safe_length(results->fluxes[point]), node);
        }
#pragma omp critical
        for (int i = 0; i < 3; i++)
            fs_consider_peak(mesh, peaks[i], own[i].value, own[i].node);
    }
    results->min_temperature.value = results->temperatures[results->min_temperature.node];
}

fs_status fs_recover_heat(fs_pool *pool, const fs_thermal_model *model,
                          const fs_stress_points *points, const double *rises,
                          fs_heat_results *results, fs_error *error)
{
    const fs_mesh *mesh = model->part.mesh;
    results->temperatures = FS_NEW(pool, double, mesh->node_count);
    results->fluxes = FS_NEW(pool, fs_vector3, points->count);
    FS_CHECK_MEMORY(pool, error);
    fs_combine((size_t)mesh->node_count, results->temperatures, 1, model->datums, 1, rises);
    FS_TRY(recover_fluxes(model, points, rises, results->fluxes, error));
    find_extremes(mesh, points, results);
    return isfinite(results->max_temperature.value - results->min_temperature.value) &&
                   isfinite(results->max_flux.value)
               ? FS_OK
               : fs_reject_thermal_magnitudes(&model->part, error);
}

static void evaluate(const fs_mesh *mesh, const fs_results *results, const fs_mesh_point *at,
                     fs_probe_result *values)
{
    const fs_index *nodes = fs_element_nodes(mesh, at->element),
                   *points = fs_element_points(mesh, &results->points, at->element);
    const double *temperatures = results->heat->temperatures;
    double shapes[FS_MAX_ELEMENT_NODES], rise = 0;
    fs_shape_values(mesh->nodes_per_element, at->point, shapes);
    for (int a = 0; a < mesh->nodes_per_element; a++) {
        rise += shapes[a] * (temperatures[nodes[a]] - temperatures[nodes[0]]);
        values->heat_flux =
            fs_add_scaled(values->heat_flux, shapes[a], results->heat->fluxes[points[a]]);
    }
    values->temperature = temperatures[nodes[0]] + rise;
}

fs_status fs_add_heat_results(fs_pool *pool, const fs_model *model, const fs_heat_results *heat,
                              fs_results *results, fs_error *error)
{
    const fs_requests *requests = &model->requests;
    results->heat = heat;
    if (results->has_only_heat) {
        results->probes = FS_NEW(pool, fs_probe_result, model->probe_count);
        results->paths = FS_NEW(pool, fs_path_result, requests->path_count);
        for (int i = 0; results->paths && i < requests->path_count; i++)
            results->paths[i].points =
                FS_NEW(pool, fs_probe_result, requests->paths[i].point_count);
        FS_CHECK_MEMORY(pool, error);
    }
    for (int i = 0; i < model->probe_count; i++)
        evaluate(model->mesh, results, &model->probes[i].found, &results->probes[i]);
    for (int i = 0; i < requests->path_count; i++)
        for (int k = 0; k < requests->paths[i].point_count; k++)
            evaluate(model->mesh, results, &requests->paths[i].points[k].found,
                     &results->paths[i].points[k]);
    return FS_OK;
}
