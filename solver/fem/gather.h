// Adds up the nodal forces of elements, alike for any number of threads.
#pragma once

#include "mesh/mesh.h"

// Fills in the element's forces, which start zeroed, or returns false if it has none.
typedef bool fs_element_forces(const void *context, fs_index element, fs_vector3 forces[]);

void fs_gather_element_forces(const fs_mesh *mesh, fs_element_forces *forces_of,
                              const void *context, fs_vector3 forces[]);

// The same, where only the elements that `chosen` marks have forces. NULL stands for all.
void fs_gather_chosen_forces(const fs_mesh *mesh, const bool chosen[], fs_element_forces *forces_of,
                             const void *context, fs_vector3 forces[]);
