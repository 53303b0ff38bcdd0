// The heat flux within one element, as the temperatures give it.
#pragma once

#include "base/simd.h"
#include "mesh/element/tetrahedron.h"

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
