// Orthotropic materials: from the engineer's constants to Hooke's law in the model's axes.
#pragma once

#include "base/error.h"
#include "base/vector3.h"

// Along the material's axes 1, 2 and 3.
typedef struct fs_orthotropy {
    fs_vector3 young;
    fs_vector3 poisson; // 12, 13, 23; ij is the contraction along j for each extension along i
    fs_vector3 shear;   // 12, 13, 23
    fs_vector3 expansion;
    fs_vector3 axes[2]; // axis 1, and a direction in the plane of 1 and 2

    // Of a material without planes of symmetry, in the order 11 22 33 12 23 13.
    double couplings[6][6];     // the compliance between a shear and another strain; upper triangle
    fs_vector3 shear_expansion; // as engineering strains
} fs_orthotropy;

// Sets the elastic constants from the upper triangle of a stiffness matrix in that order. Returns
// whether it is positive definite.
bool fs_take_stiffness(double stiffness[6][6], fs_orthotropy *constants);

// In the order xx yy zz xy yz xz. The matrices take and give engineering shear strains.
typedef struct fs_anisotropy {
    double stiffness[6][6], compliance[6][6];
    double compliance_root[6][6]; // R, with compliance = R' R
    double expansion[6];          // the tensor's components
    fs_vector3 axes[3];           // the material's
} fs_anisotropy;

// Refuses constants that allow a strain without energy, and axes that span no plane.
fs_status fs_orient_orthotropy(const fs_orthotropy *constants, const char *name, fs_location where,
                               fs_anisotropy *law, fs_error *error);
