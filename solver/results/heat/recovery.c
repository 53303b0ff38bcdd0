// The temperatures and the recovered heat flux, with their extremes.
#include "base/numeric/host_vector.h"
#include "solver/fem/heat.h"
#include "solver/results/heat/results.h"
#include "solver/results/recovery/nodal_average.h"
#include "solver/results/recovery/steps.h"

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
            fs_consider_peak(mesh, &own[0], results->solve.temperatures[node], node);
            fs_consider_peak(mesh, &own[1], -results->solve.temperatures[node], node);
            fs_consider_peak(mesh, &own[2], fs_safe_length(results->fluxes[point]), node);
        }
#pragma omp critical
        for (int i = 0; i < 3; i++)
            fs_consider_peak(mesh, peaks[i], own[i].value, own[i].node);
    }
    results->min_temperature.value = results->solve.temperatures[results->min_temperature.node];
}

fs_status fs_recover_heat(fs_pool *pool, const fs_thermal_model *model,
                          const fs_stress_points *points, const double *rises,
                          fs_heat_results *results, fs_error *error)
{
    const fs_mesh *mesh = model->part.mesh;
    results->solve.temperatures = FS_NEW(pool, double, mesh->node_count);
    results->fluxes = FS_NEW(pool, fs_vector3, points->count);
    FS_CHECK_MEMORY(pool, error);
    fs_combine((size_t)mesh->node_count, results->solve.temperatures, 1, model->datums, 1, rises);
    FS_TRY(fs_average_at_points(fs_flux_field(&model->step, rises), points, NULL,
                                (double *)results->fluxes, error));
    find_extremes(mesh, points, results);
    return isfinite(results->max_temperature.value - results->min_temperature.value) &&
                   isfinite(results->max_flux.value)
               ? FS_OK
               : fs_reject_thermal_magnitudes(&model->part, error);
}
