// The heat flux within one element, as the temperatures give it.
#pragma once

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
