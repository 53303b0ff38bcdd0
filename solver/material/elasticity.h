// Hooke's law: stress = C (strain - thermal strain).
#pragma once

#include "base/simd.h"
#include "solver/material/material.h"

// The tensor's components, in the order of a stress: a shear is half the engineering shear.
typedef fs_stress fs_strain;

FS_SPECIALISED fs_stress fs_map_tensor(const double matrix[6][6], const fs_stress *tensor)
{
    fs_stress image = {0};
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++)
        for (int j = 0; j < FS_STRESS_COMPONENTS; j++)
            image.values[i] += matrix[i][j] * tensor->values[j];
    return image;
}

FS_SPECIALISED fs_strain fs_scale_shear(double factor, fs_strain strain)
{
    for (int i = 3; i < FS_STRESS_COMPONENTS; i++)
        strain.values[i] *= factor;
    return strain;
}

FS_SPECIALISED fs_stress fs_stress_from_strain(const fs_material *material, const fs_strain *strain)
{
    if (material->anisotropy) {
        const fs_strain engineering = fs_scale_shear(2, *strain);
        return fs_map_tensor(material->anisotropy->stiffness, &engineering);
    }
    const double *e = strain->values;
    const double dilatation = fs_lame_lambda(material) * (e[0] + e[1] + e[2]),
                 twice_mu = 2 * fs_lame_mu(material);
    return (fs_stress){{dilatation + twice_mu * e[0], dilatation + twice_mu * e[1],
                        dilatation + twice_mu * e[2], twice_mu * e[3], twice_mu * e[4],
                        twice_mu * e[5]}};
}

FS_SPECIALISED fs_strain fs_strain_from_stress(const fs_material *material, const fs_stress *stress)
{
    if (material->anisotropy)
        return fs_scale_shear(0.5, fs_map_tensor(material->anisotropy->compliance, stress));
    const double *s = stress->values;
    const double lateral = material->poisson / material->young * (s[0] + s[1] + s[2]),
                 direct = (1 + material->poisson) / material->young;
    return (fs_strain){{direct * s[0] - lateral, direct * s[1] - lateral, direct * s[2] - lateral,
                        direct * s[3], direct * s[4], direct * s[5]}};
}

// Of free expansion, for each degree.
FS_SPECIALISED fs_strain fs_thermal_strain(const fs_material *material)
{
    if (material->anisotropy) {
        const double *a = material->anisotropy->expansion;
        return (fs_strain){{a[0], a[1], a[2], a[3], a[4], a[5]}};
    }
    return (fs_strain){{material->expansion, material->expansion, material->expansion}};
}
