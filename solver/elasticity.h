// Hooke's law: stress = C (strain - thermal strain).
#pragma once

#include "solver/model.h"
#include "solver/recovery/stress.h"

// The tensor's components, in the order of a stress: a shear is half the engineering shear.
typedef fs_stress fs_strain;

static inline fs_stress fs_stress_from_strain(const fs_material *material, const fs_strain *strain)
{
    const double *e = strain->values;
    const double dilatation = fs_lame_lambda(material) * (e[0] + e[1] + e[2]),
                 twice_mu = 2 * fs_lame_mu(material);
    return (fs_stress){{dilatation + twice_mu * e[0], dilatation + twice_mu * e[1],
                        dilatation + twice_mu * e[2], twice_mu * e[3], twice_mu * e[4],
                        twice_mu * e[5]}};
}

static inline fs_strain fs_strain_from_stress(const fs_material *material, const fs_stress *stress)
{
    const double *s = stress->values;
    const double lateral = material->poisson / material->young * (s[0] + s[1] + s[2]),
                 direct = (1 + material->poisson) / material->young;
    return (fs_strain){{direct * s[0] - lateral, direct * s[1] - lateral, direct * s[2] - lateral,
                        direct * s[3], direct * s[4], direct * s[5]}};
}

// Of free expansion, for each degree.
static inline fs_strain fs_thermal_strain(const fs_material *material)
{
    return (fs_strain){{material->expansion, material->expansion, material->expansion}};
}
