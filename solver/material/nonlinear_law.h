// The constants of a material that yields, is hyperelastic, or changes with temperature.
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "solver/material/polyline.h"

#include <stdbool.h>

enum { FS_MAX_CURVE_POINTS = 1000, FS_MAX_LAW_TERMS = 3 };

// With the isochoric invariants I1 and I2, the isochoric stretches l and the volume ratio J, the
// hyperelastic energies are those of Abaqus. All but the foam add the sum of (J - 1)^2i / d[i - 1].
typedef enum {
    FS_HOOKE,
    FS_VON_MISES_PLASTICITY,
    FS_RAMBERG_OSGOOD, // E strain = stress + offset stress (stress / yield)^(exponent - 1)
    FS_POLYNOMIAL,     // sum of c[i][j] (I1 - 3)^i (I2 - 3)^j: neo-Hooke, Mooney-Rivlin and Yeoh
    FS_ARRUDA_BOYCE,   // with mu[0] and `locking_stretch`; it adds ((J^2 - 1) / 2 - ln J) / d[0]
    FS_OGDEN,          // sum of 2 mu / alpha^2 (l1^alpha + l2^alpha + l3^alpha - 3)
    FS_HYPERFOAM,      // the same of the whole stretches, with a Poisson's ratio for each term
} fs_law_kind;

// Constants that a law does not use are 0, and so is a d whose term is absent.
typedef struct {
    double c[FS_MAX_LAW_TERMS + 1][FS_MAX_LAW_TERMS + 1], d[FS_MAX_LAW_TERMS];
    double mu[FS_MAX_LAW_TERMS], alpha[FS_MAX_LAW_TERMS], poisson[FS_MAX_LAW_TERMS];
    double locking_stretch;
    double yield, exponent, offset;
} fs_law_constants;

// True stress against plastic strain, from 0 on, at one or more temperatures.
typedef struct {
    int count;
    const double *temperatures; // ascending; not read if there is one curve
    const fs_polyline *curves;
} fs_hardening_curves;

// All curves on the same strains. Each temperature has a row of `count` values in both tables.
typedef struct {
    int count, temperature_count;
    const double *strains, *temperatures;
    const double *radii;  // of the yield surface, as uniaxial stresses
    const double *shifts; // of its centre; NULL if that stays
    // The hardening is kinematic and the curve concave, so layers that yield one after another can
    // stand for it (Besseling). Cycles then close, with Masing's shape.
    bool has_layers;
    double level_from; // the strain beyond which no curve rises
} fs_hardening;

typedef struct fs_nonlinear_law {
    fs_law_kind kind;

    // Against temperature, in the place of the material's constants. The expansion is the secant
    // from `expansion_origin`.
    fs_polyline young, poisson, expansion;
    double expansion_origin;

    int constant_count; // one set for each temperature
    const double *constant_temperatures;
    const fs_law_constants *constants;

    // Of plasticity: either may be absent. The surface has the size of the first, or else of the
    // second's first point, and moves by what the second gains.
    fs_hardening_curves isotropic, kinematic;
    fs_hardening hardening; // set by fs_prepare_law
} fs_nonlinear_law;

static inline bool fs_is_hyperelastic(const fs_nonlinear_law *law)
{
    return law && law->kind >= FS_POLYNOMIAL;
}

static inline bool fs_is_plastic(const fs_nonlinear_law *law)
{
    return law && law->kind == FS_VON_MISES_PLASTICITY;
}

static inline bool fs_depends_on_temperature(const fs_nonlinear_law *law)
{
    return law && (law->young.count > 1 || law->poisson.count > 1 || law->expansion.count > 1 ||
                   law->constant_count > 1 || law->isotropic.count > 1 || law->kinematic.count > 1);
}

fs_law_constants fs_law_constants_at(const fs_nonlinear_law *law, double temperature);

// Checks what any input may get wrong, and tabulates the hardening. The copy is the pool's.
fs_status fs_prepare_law(fs_pool *pool, const fs_nonlinear_law *given, const char *material,
                         fs_location where, const fs_nonlinear_law **law, fs_error *error);
