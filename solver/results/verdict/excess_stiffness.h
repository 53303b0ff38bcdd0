// The error that the mesh leaves in frequencies, buckling factors and displacements.
#pragma once

#include "solver/results/results.h"

// The share of its stiffness x'K x by which the mesh makes a shape too stiff, up to 1. Under a
// preload, `stiffness` is what that leaves of x'K x; otherwise it is 0. Here and below, `terms` is
// NULL, or gets each corner's part of the error.
fs_status fs_estimate_excess_stiffness(const fs_step *step, const fs_stress_points *points,
                                       const fs_vector3 shape[], double stiffness, double *share,
                                       double terms[], fs_error *error);

typedef struct {
    double sum;          // over the mesh, of the product of both errors' energy norms
    double local_excess; // the mean share of excess stiffness where that sum arises
} fs_error_product;

// For the model's static solution and another displacement.
fs_status fs_multiply_errors(const fs_step *step, const fs_stress_points *points,
                             const fs_vector3 solution[], const fs_vector3 adjoint[],
                             fs_error_product *product, double terms[], fs_error *error);

// A generous bound on how many times too stiff the mesh can be.
double fs_most_stiffening(const fs_model *model);

// By how much a response to a load may be too small, relative to itself, for a mesh error in the
// energy norm. At most 99.
double fs_response_error(double mesh_error);
