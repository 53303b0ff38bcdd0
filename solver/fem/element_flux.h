// The heat flux within one element, as the temperatures give it.
#pragma once

#include "base/simd.h"
#include "mesh/element/tetrahedron.h"
#include "solver/model/model.h"

// At the type's Gauss points.
typedef struct {
    int count;
    fs_vector3 fluxes[FS_MAX_RULE_POINTS], gradients[FS_MAX_RULE_POINTS];
    double volumes[FS_MAX_RULE_POINTS]; // they add up to the element's
} fs_gauss_fluxes;

void fs_gauss_fluxes_in(const fs_model *model, const double temperatures[], fs_index element,
                        fs_gauss_fluxes *values);

// Extrapolated from the Gauss points.
typedef struct {
    fs_vector3 at_nodes[FS_MAX_NODES_PER_ELEMENT];
    double volume;
    double reliability; // 1 for a well-shaped element, towards 0 for a sliver or a folded one
} fs_element_flux;

void fs_element_flux_of(const fs_model *model, const double temperatures[], fs_index element,
                        fs_element_flux *flux);

// The heat that the element takes from its nodes: the integral of -flux . grad N.
void fs_element_heat_flows_of(const fs_model *model, const double temperatures[], fs_index element,
                              double flows[]);

// Fourier's law at the Gauss points, and the element's volume as the map at each would have it.
FS_SPECIALISED void fs_gauss_fluxes_of(const fs_mesh *mesh, double conductivity,
                                       const double *temperatures, fs_index element, int node_count,
                                       fs_vector3 fluxes[FS_GAUSS_POINTS],
                                       double volumes[FS_GAUSS_POINTS])
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    fs_element_map map = fs_element_map_at(mesh, element, FS_GAUSS_COORDINATES[0]);
    FS_UNROLL
    for (int q = 0; q < FS_GAUSS_POINTS; q++) {
        if (q > 0 && mesh->curved[element])
            map = fs_element_map_at(mesh, element, FS_GAUSS_COORDINATES[q]);
        fluxes[q] = (fs_vector3){0};
        FS_UNROLL
        for (int a = 1; a < node_count; a++)
            fluxes[q] = fs_add_scaled(
                fluxes[q], conductivity * (temperatures[nodes[0]] - temperatures[nodes[a]]),
                fs_shape_gradient(node_count, a, FS_GAUSS_COORDINATES[q], &map));
        volumes[q] = map.volume;
    }
}
