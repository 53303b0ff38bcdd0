// The recovery of stress, strain and heat flux. The value at a point is the mean of its elements'
// values there, weighted by their reliability: on a well-shaped mesh, the plain mean.
// Removed elements do not count.
#pragma once

#include "solver/fem/element_flux.h"
#include "solver/results/recovery/stress_store.h"
#include "solver/results/results.h"

// Where an element's values are put.
typedef union {
    fs_element_stress tensor;
    fs_element_flux vector;
    double scalar[FS_MAX_NODES_PER_ELEMENT];
} fs_element_room;

typedef struct {
    const double *at_nodes;
    double reliability;
} fs_element_sample;

// A field that the elements derive from a solution, and that jumps between them.
typedef struct {
    const fs_step *step;
    const void *solution;
    int width; // its components
    fs_element_sample (*sample)(const fs_step *step, const void *solution, fs_index element,
                                fs_element_room *room);
    const fs_stress_store *store; // or NULL; averaging a stress fills it
} fs_element_field;

fs_element_field fs_stress_field(const fs_step *step, const fs_vector3 displacements[]);
fs_element_field fs_strain_field(const fs_step *step, const fs_vector3 displacements[]);
fs_element_field fs_flux_field(const fs_step *step, const double temperatures[]);

// `values` has the field's width for each point, and starts zeroed. If `corners` is not NULL, only
// the points of elements whose corners are all marked there get their values.
fs_status fs_average_at_points(fs_element_field field, const fs_stress_points *points,
                               const bool corners[], double values[], fs_error *error);

// Between the nodes, by the element's shape functions. `places` are its nodes or its points.
void fs_interpolate(const fs_mesh *mesh, const fs_mesh_point *at, const fs_index places[],
                    int width, const double values[], double result[]);
