// Anisotropic materials: from the engineer's constants to Hooke's law in the model's axes.
#pragma once

#include "base/error.h"
#include "solver/material/stress.h"

// A right-handed rotation of three axes about one of them.
typedef struct {
    int axis; // from 0
    double degrees;
} fs_axes_rotation;

void fs_rotate_axes(fs_axes_rotation rotation, fs_vector3 axes[3]);

// Along the material's axes 1, 2 and 3.
typedef struct fs_orthotropy {
    fs_vector3 young;
    fs_vector3 poisson; // 12, 13, 23; ij is the contraction along j for each extension along i
    fs_vector3 shear;   // 12, 13, 23
    fs_vector3 expansion;
    fs_stress conductivity; // a tensor; all zero if it is the same in every direction
    bool only_conducts;     // with these axes: the elastic constants here are not used

    // Axis 1, and a direction in the plane of 1 and 2. If cylindrical, they are two points: axis 3
    // runs from the first to the second, axis 1 away from that line, and axis 2 around it.
    fs_vector3 axes[2];
    bool is_cylindrical;
    fs_axes_rotation rotation; // of cylindrical axes at each point, such as a winding angle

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

// Refuses constants that allow a strain without energy or a flow of heat uphill, and axes that are
// not defined.
fs_status fs_check_orthotropy(const fs_orthotropy *constants, const char *name, fs_location where,
                              fs_error *error);

// Orthonormal and right-handed.
void fs_material_axes(const fs_orthotropy *constants, fs_vector3 position, fs_vector3 axes[3]);

// These two go from the material's axes into the model's.
void fs_turn_anisotropy(const fs_orthotropy *constants, const fs_vector3 axes[3],
                        fs_anisotropy *law);
fs_stress fs_turn_tensor(const fs_stress *tensor, const fs_vector3 axes[3]);

// The rows of an upper triangular U with U' U = tensor. Returns whether it is positive definite.
bool fs_tensor_root(const fs_stress *tensor, fs_vector3 rows[3]);
