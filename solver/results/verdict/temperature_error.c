// A mesh conducts too well by the energy of its error, as it is too stiff under a load. The
// recovered flux stands in for the exact one.
#include "solver/results/verdict/temperature_error.h"

#include "solver/fem/element_flux.h"
#include "solver/fem/solid_element.h"
#include "solver/results/heat/results.h"
#include "solver/results/recovery/imbalance.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/verdict/excess_stiffness.h"

double fs_temperature_error(const fs_model *model, const fs_results *results, double terms[])
{
    const fs_mesh *mesh = model->mesh;
    const fs_heat_results *heat = results->heat;
    double error = 0, solution = 0;
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_element_type *type = fs_element_type_of(mesh, element);
        const fs_index *points = fs_element_points(mesh, &results->points, element);
        fs_gauss_fluxes at;
        fs_gauss_fluxes_in(model, heat->solve.temperatures, element, &at);
        fs_material_room room;
        const fs_material *material = fs_centre_material(model, element, &room);
        fs_element_flux own;
        if (!fs_is_tetrahedron(type))
            fs_element_flux_of(model, heat->solve.temperatures, element, &own);
        fs_imbalance found[FS_MAX_SIDES];
        const int count = fs_find_imbalances(model, element, 3, (const double *)own.at_nodes,
                                             (const double *)heat->fluxes, points, found);
        double unseen = 0; // the mean square
        for (int i = 0; i < count; i++)
            unseen += pow(found[i].linear.x, 2) / 3 + pow(found[i].quadratic.x, 2) / 5;
        for (int q = 0; q < at.count; q++) {
            fs_vector3 miss = at.fluxes[q];
            for (int a = 0; a < type->node_count; a++)
                miss = fs_add_scaled(miss, -type->gauss.points[q].basis.values[a],
                                     heat->fluxes[points[a]]);
            const double term =
                at.volumes[q] * (fs_dot(miss, miss) + unseen) / material->conductivity;
            for (int a = 0; terms && a < type->corner_count; a++)
                terms[fs_element_nodes(mesh, element)[a]] += term;
            error += term;
            solution -= at.volumes[q] * fs_dot(at.fluxes[q], at.gradients[q]);
        }
    }
    return error > 0 ? fs_response_error(sqrt(error / (error + solution))) *
                           (heat->max_temperature.value - heat->min_temperature.value)
                     : 0;
}
