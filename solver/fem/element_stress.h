// The stress within one element, as the displacements give it.
#pragma once

#include "mesh/element/tetrahedron.h"
#include "solver/material/stress.h"
#include "solver/model/model.h"

typedef struct {
    fs_stress at_nodes[FS_MAX_ELEMENT_NODES]; // a linear field; all ten for a 4-node element too
    double volume;
    double reliability; // 1 for a well-shaped element, towards 0 for a sliver or a folded one
} fs_element_stress;

// Hooke's law at the four Gauss points, extrapolated to the nodes.
void fs_element_stress_of(const fs_model *model, const fs_vector3 displacements[], fs_index element,
                          fs_element_stress *stress);

// The same at the Gauss points alone.
void fs_gauss_point_stresses(const fs_model *model, const fs_vector3 displacements[],
                             fs_index element, fs_stress stresses[FS_GAUSS_POINTS]);

// The forces that the element takes from its nodes: the integral of stress . grad N.
void fs_element_forces_of(const fs_model *model, const fs_vector3 displacements[], fs_index element,
                          fs_vector3 forces[FS_MAX_ELEMENT_NODES]);
