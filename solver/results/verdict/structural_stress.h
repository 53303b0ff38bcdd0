// The structural stress at the singular points of the surface: what is left there without the peak.
#pragma once

#include "solver/results/results.h"

// What is known of a stress point on a singularity.
typedef struct {
    bool is_on_line;
    bool meets_idealisation; // it is a corner within an element of a clamp or the like
    bool is_estimated;       // the rest is set only then
    double von_mises;
    double highest;    // with its error
    double across;     // without the normal stress along the line
    double coarseness; // the elements' size over the wall's thickness
    double reach;      // within it, the stress may belong to the singularity
} fs_structural_stress;

typedef struct {
    const fs_step *step;
    const fs_results *results;
    const uint8_t *singularities; // at each node itself
    const double *errors;         // of each stress point's own von Mises stress
} fs_singular_field;

// For each stress point; they start zeroed.
void fs_find_structural_stresses(const fs_singular_field *field, fs_structural_stress found[]);
