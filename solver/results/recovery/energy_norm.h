// The energy norm of a stress: |s|^2 = integral of s : C^-1 : s.
#pragma once

#include "solver/material/elasticity.h"

// Coordinates in which s : C^-1 : s is a plain sum of squares: one of pressure and five of shear,
// or those of an anisotropic material.
typedef struct {
    double pressure, shear;
    const fs_anisotropy *anisotropy;
    double scale;
} fs_compliance_roots;

// For stresses in multiples of a unit.
static inline fs_compliance_roots fs_compliance_roots_of(const fs_material *material, double unit)
{
    const double mu = fs_lame_mu(material), bulk = fs_lame_lambda(material) + 2 * mu / 3;
    return (fs_compliance_roots){1 / (unit * sqrt(9 * bulk)), 1 / (unit * sqrt(mu)),
                                 material->anisotropy, 1 / unit};
}

static inline fs_stress fs_energy_coordinates(const fs_stress *stress, fs_compliance_roots roots)
{
    if (roots.anisotropy) {
        fs_stress scaled = {0};
        fs_stress_accumulate(&scaled, roots.scale, stress);
        return fs_map_tensor(roots.anisotropy->compliance_root, &scaled);
    }
    const double *s = stress->values;
    return (fs_stress){{roots.pressure * (s[0] + s[1] + s[2]), roots.shear / 2 * (s[0] - s[1]),
                        roots.shear / sqrt(12) * (s[0] + s[1] - 2 * s[2]), roots.shear * s[3],
                        roots.shear * s[4], roots.shear * s[5]}};
}
