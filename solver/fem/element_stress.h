// The stress and strain within one element, as the displacements and the load case's initial strain
// give them. Strain is the total strain, without the jump across a bolt's cut. A load case with a
// deformation has its own displacements, and gives Cauchy's stress and fs_reported_strain.
#pragma once

#include "solver/fem/solid_element.h"
#include "solver/model/step.h"

// Opens the element and finds its stress. NULL displacements are zero.
void fs_sample_solid(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                     fs_solid_element *solid, fs_solid_state *state);

// At the type's Gauss points.
typedef struct {
    int count;
    fs_stress stresses[FS_MAX_RULE_POINTS];
    fs_strain strains[FS_MAX_RULE_POINTS];
    double volumes[FS_MAX_RULE_POINTS]; // they add up to the element's
} fs_gauss_values;

void fs_gauss_values_of(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                        fs_gauss_values *values);

// The stresses alone.
void fs_gauss_point_stresses(const fs_step *step, const fs_vector3 displacements[],
                             fs_index element, fs_stress stresses[]);

// With a strain added at each Gauss point, in the place of the load case's initial strain. The
// displacements may be NULL, and so may the nodal forces.
void fs_gauss_values_with(const fs_model *model, const fs_vector3 displacements[],
                          const fs_strain added[], fs_index element, fs_gauss_values *values,
                          fs_vector3 forces[]);

// Extrapolated from the Gauss points.
typedef struct {
    fs_stress at_nodes[FS_MAX_NODES_PER_ELEMENT];
    double volume;
    double reliability; // 1 for a well-shaped element, towards 0 for a sliver or a folded one
    double flattened; // the most von Mises stress that a node loses where the element nearly folds
} fs_element_stress;

void fs_element_stress_of(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                          fs_element_stress *stress);
void fs_element_strain_of(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                          fs_element_stress *strain);

// The accumulated plastic strain at the type's Gauss points; 0 where nothing has yielded.
void fs_gauss_plastic_strains(const fs_step *step, fs_index element, double strains[]);

// The forces that the element takes from its nodes: the integral of stress . grad N.
void fs_element_forces_of(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                          fs_vector3 forces[]);
