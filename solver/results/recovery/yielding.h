// Plastic strain at the stress points, and the strength that it gives the material there.
#pragma once

#include "solver/results/recovery/nodal_average.h"

// Whether any of the element's Gauss points has plastic strain.
bool fs_has_yielded(const fs_step *step, fs_index element);

// The element's own at its nodes: extrapolated, but not below 0.
void fs_element_plastic_strain(const fs_step *step, fs_index element, double at_nodes[]);

// Nothing unless a material is plastic.
fs_status fs_recover_plastic_strains(fs_pool *pool, const fs_step *step, fs_results *results,
                                     fs_error *error);

// The highest von Mises stress that the material at a point bears, with so much plastic strain.
// Infinite unless it is plastic.
double fs_strength_at(const fs_model *model, const fs_results *results, fs_index point,
                      double plastic_strain);

// Extrapolation from the Gauss points, and interpolation between nodes, may take a stress beyond
// the strength. These scale its deviator back.
void fs_limit_stress(fs_stress *stress, double strength);
void fs_limit_recovered_stresses(const fs_model *model, fs_results *results);

// A stress cannot be higher than the strength allows, whatever its elements' scatter suggests.
void fs_limit_errors_of_hot_spots(const fs_model *model, fs_results *results);
