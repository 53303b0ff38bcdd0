// The error that the mesh leaves in the stress at one place.
#pragma once

#include "solver/results/results.h"

typedef struct {
    // The root mean square, over the element's nodes, of the von Mises value of what its own stress
    // differs by from the recovered one.
    double scatter;
    double reliability;    // its weight in the recovered stress
    double added;          // a further error of its stress
    double imbalance;      // the von Mises value of what its balance lacks; see imbalance.h
    double least_coverage; // of the scatter, for its type
} fs_element_error;

// For all elements. `added_errors` is NULL, or has that further error for each.
void fs_find_element_errors(const fs_step *step, const fs_results *results,
                            const double added_errors[], fs_element_error of_elements[]);

// The error bar of a stress point's von Mises stress. `of_elements` holds the above for all
// elements, or is NULL.
double fs_point_stress_error(const fs_step *step, const fs_results *results,
                             const fs_element_error of_elements[], fs_index point);
