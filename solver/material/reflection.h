// How far a material's properties differ from their mirror images in a plane with this unit normal.
// Both measures are relative, and 0 for a plane of symmetry.
#pragma once

#include "solver/material/elasticity.h"

double fs_tensor_asymmetry(const fs_stress *tensor, fs_vector3 normal);

// The material must have an `anisotropy`.
double fs_stiffness_asymmetry(const fs_material *material, fs_vector3 normal);
