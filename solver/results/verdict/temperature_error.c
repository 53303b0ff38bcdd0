// A mesh conducts too well by the energy of its error, as it is too stiff under a load. The
// recovered flux stands in for the exact one.
#include "solver/results/verdict/temperature_error.h"

#include "solver/fem/element_flux.h"
#include "solver/results/heat/results.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/verdict/excess_stiffness.h"

double fs_temperature_error(const fs_description *description, const fs_model *model,
                            const fs_results *results)
{
    const fs_mesh *mesh = model->mesh;
    const fs_heat_results *heat = results->heat;
    double shapes[FS_GAUSS_POINTS][FS_MAX_ELEMENT_NODES], error = 0, solution = 0;
    for (int q = 0; q < FS_GAUSS_POINTS; q++)
        fs_shape_values(mesh->nodes_per_element, FS_GAUSS_COORDINATES[q], shapes[q]);
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const double conductivity =
            description->materials[model->element_materials[element]].conductivity;
        const fs_index *points = fs_element_points(mesh, &results->points, element);
        fs_vector3 fluxes[FS_GAUSS_POINTS];
        double volumes[FS_GAUSS_POINTS];
        fs_gauss_fluxes_of(mesh, conductivity, heat->temperatures, element, mesh->nodes_per_element,
                           fluxes, volumes);
        for (int q = 0; q < FS_GAUSS_POINTS; q++) {
            fs_vector3 miss = fluxes[q];
            for (int a = 0; a < mesh->nodes_per_element; a++)
                miss = fs_add_scaled(miss, -shapes[q][a], heat->fluxes[points[a]]);
            error += volumes[q] / conductivity * fs_dot(miss, miss);
            solution += volumes[q] / conductivity * fs_dot(fluxes[q], fluxes[q]);
        }
    }
    return error > 0 ? fs_response_error(sqrt(error / (error + solution))) *
                           (heat->max_temperature.value - heat->min_temperature.value)
                     : 0;
}
