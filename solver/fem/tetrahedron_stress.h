// A short way to the stress of the most common element: a straight tetrahedron of a uniform
// material that is no rubber, and that no bolt cuts.
#pragma once

#include "solver/fem/element_stress.h"
#include "solver/model/step.h"

// As fs_element_stress_of. Returns false for any other element.
bool fs_find_plain_tetrahedron_stress(const fs_step *step, const fs_vector3 displacements[],
                                      fs_index element, fs_element_stress *stress);
