// A material's constants, in the model's axes.
#pragma once

#include "solver/material/nonlinear_law.h"
#include "solver/material/orthotropy.h"

typedef struct {
    const char *name;
    double young, poisson;
    double density;        // 0 if not given
    double yield_strength; // 0 if not given
    double expansion;      // per degree; read it through fs_thermal_strain
    // Or NULL. With it, `young` is the largest modulus and serves only as a scale.
    const fs_anisotropy *anisotropy;

    double conductivity; // 0 if not given
    // Or NULL. With it, `conductivity` is the largest along an axis and serves only as a scale.
    const fs_stress *conductivities;

    // Or NULL. With it, the two above turn from point to point: read them through fs_material_at.
    const fs_orthotropy *cylindrical;
    bool has_pointwise_pressure; // even near poisson = 0.5, where the elements then lock

    // Or NULL. With it, the constants above are those at rest, at the reference temperature.
    const fs_nonlinear_law *law;
    double reference_temperature; // wherever no load sets another
    // Under large displacement Hooke's law takes Green's strain, as in CalculiX, and not the
    // logarithmic one.
    bool has_green_strain;
} fs_material;

// The material at a position. If its axes turn, that is a copy in `room`.
typedef struct {
    fs_material material;
    fs_anisotropy anisotropy;
    fs_stress conductivities;
} fs_material_room;
const fs_material *fs_material_at(const fs_material *material, fs_vector3 position,
                                  fs_material_room *room);

// Lamé's constants: stress = lambda tr(strain) I + 2 mu strain.
static inline double fs_lame_lambda(const fs_material *m)
{
    return m->young * m->poisson / ((1 + m->poisson) * (1 - 2 * m->poisson));
}

static inline double fs_lame_mu(const fs_material *m)
{
    return m->young / (2 * (1 + m->poisson));
}

// Fourier's law.
static inline fs_vector3 fs_heat_flux(const fs_material *material, fs_vector3 gradient)
{
    return material->conductivities ? fs_traction(material->conductivities, fs_scale(-1, gradient))
                                    : fs_scale(-material->conductivity, gradient);
}
