// The state of a model after a step: the fields that were solved for. The model does not change,
// and every result is read from the two together.
#pragma once

#include "solver/model/deformation.h"
#include "solver/model/step.h"

typedef struct {
    double displacement, energy;
} fs_solution_norms;

// A field that the step did not solve for is NULL.
typedef struct {
    fs_vector3 *displacements;   // this and the next: for all of the model's nodes
    fs_vector3 *internal_forces; // K u of the elements alone, less the initial forces
    double strain_energy;        // u'K u / 2, of the elements alone
    double *temperatures;        // for the mesh's nodes

    // How it was found.
    int iterations;      // of conjugate gradients, in all
    double solver_error; // estimated, relative: the larger of displacement and energy norm
    fs_solution_norms error_bound; // of a combination: the sum of its terms' absolute errors
    const char *backend;           // "gl", "cpu" or "petsc"
    const char *device;
    size_t gpu_bytes;
    const char *solver;       // "iterative" or "direct"
    const fs_load_path *path; // of Newton's method, or NULL. It outlasts the fields.
} fs_state;

// The model on which the step's forces are in balance: their moments take its positions.
static inline const fs_model *fs_loaded_shape(const fs_step *step)
{
    return step->load_case.deformation ? step->load_case.deformation->shape : step->model;
}

// f - (K + springs) u, and the forces of contact, at each of the model's nodes: what supports and
// constraints must take.
void fs_find_unbalanced_forces(const fs_step *step, const fs_state *solved,
                               fs_vector3 unbalanced[]);
