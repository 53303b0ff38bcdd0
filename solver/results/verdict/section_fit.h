// The membrane and bending stress of a section: the linear field that fits its stress best.
#pragma once

#include "mesh/cut.h"
#include "solver/results/results.h"

typedef struct {
    fs_vector3 centroid;
    fs_stress membrane, slopes[3]; // the latter along x, y and z
    double error;                  // the mean of the stress points' errors
} fs_section_fit;

// The section spreads from an element that the plane cuts, up to `radius` from the plane's point.
// False if it has no area.
bool fs_fit_section(const fs_model *model, const fs_results *results, const double errors[],
                    const fs_plane *plane, fs_index element, double radius, fs_section_fit *fit);

fs_stress fs_fitted_stress(const fs_section_fit *fit, fs_vector3 position);
