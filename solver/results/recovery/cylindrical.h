// Components about an axis, in the order radial, tangential, axial.
#pragma once

#include "solver/material/stress.h"
#include "solver/model/requests.h"

// Orthonormal and right-handed.
typedef struct {
    fs_vector3 radial, tangential, axial;
} fs_cylindrical_frame;

// On the axis, the radial direction is towards x, or towards y if the axis is near x.
fs_cylindrical_frame fs_cylindrical_frame_at(const fs_mesh *mesh, const fs_cylinder_axis *axis,
                                             fs_vector3 position);

fs_vector3 fs_cylindrical_vector(const fs_cylindrical_frame *frame, fs_vector3 vector);

// rr tt zz rt tz rz
fs_stress fs_cylindrical_stress(const fs_cylindrical_frame *frame, const fs_stress *stress);
