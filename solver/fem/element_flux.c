#include "solver/fem/element_flux.h"

#include "solver/fem/extrapolation.h"
#include "solver/fem/solid_element.h"

// At the points that integrate the element.
FS_SIMD_CLONES static void sample(const fs_model *model, const double temperatures[],
                                  fs_index element, fs_gauss_gradients *at, fs_gauss_fluxes *values)
{
    const fs_index *nodes = fs_element_nodes(model->mesh, element);
    fs_find_gauss_gradients(model->mesh, element, at);
    fs_four gradients[3][FS_MAX_GROUPS];
    for (int g = 0; g < at->table->groups; g++) {
        fs_four sums[3];
        fs_clear_fours(3, sums);
        for (int a = 1; a < at->count; a++) {
            FS_UNROLL
            for (int j = 0; j < 3; j++)
                sums[j] +=
                    (temperatures[nodes[a]] - temperatures[nodes[0]]) * at->gradients[a][g][j];
        }
        for (int j = 0; j < 3; j++)
            gradients[j][g] = sums[j];
    }
    values->count = at->table->count;
    for (int q = 0; q < values->count; q++) {
        fs_material_room room;
        values->gradients[q] =
            (fs_vector3){FS_AT_POINT(gradients[0], q), FS_AT_POINT(gradients[1], q),
                         FS_AT_POINT(gradients[2], q)};
        values->fluxes[q] = fs_heat_flux(fs_gauss_material(model, element, at->table, q, &room),
                                         values->gradients[q]);
        values->volumes[q] = FS_AT_POINT(at->volumes, q);
    }
}

// An element with one Gauss point has the mean of the points that integrate it.
void fs_gauss_fluxes_in(const fs_model *model, const double temperatures[], fs_index element,
                        fs_gauss_fluxes *values)
{
    fs_gauss_gradients at;
    sample(model, temperatures, element, &at, values);
    values->count = fs_element_type_of(model->mesh, element)->gauss.count;
    for (int q = values->count; q < at.table->count; q++) {
        values->volumes[0] += values->volumes[q];
        const double share = values->volumes[q] / values->volumes[0];
        values->fluxes[0] =
            fs_add_scaled(fs_scale(1 - share, values->fluxes[0]), share, values->fluxes[q]);
        values->gradients[0] =
            fs_add_scaled(fs_scale(1 - share, values->gradients[0]), share, values->gradients[q]);
    }
}

void fs_element_flux_of(const fs_model *model, const double temperatures[], fs_index element,
                        fs_element_flux *flux)
{
    fs_gauss_gradients at;
    fs_gauss_fluxes values;
    sample(model, temperatures, element, &at, &values);
    flux->volume = fs_gauss_volume(&at);
    flux->reliability =
        fs_extrapolate(model, element, &at, 3, (double *)values.fluxes, (double *)flux->at_nodes);
}

void fs_element_heat_flows_of(const fs_model *model, const double temperatures[], fs_index element,
                              double flows[])
{
    fs_gauss_gradients at;
    fs_gauss_fluxes values;
    sample(model, temperatures, element, &at, &values);
    for (int a = 0; a < at.count; a++) {
        flows[a] = 0;
        for (int q = 0; q < values.count; q++)
            flows[a] -= values.volumes[q] * fs_dot(values.fluxes[q], fs_gradient_at(&at, a, q));
    }
}
