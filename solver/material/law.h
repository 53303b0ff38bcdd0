// The material law: stress and its tangent at one point. Elements know materials through this
// alone.
#pragma once

#include "base/simd.h"
#include "solver/material/elasticity.h"

typedef struct {
    double gradient[3][3]; // of the displacement: du_i / dx_j
    double temperature_rise;
} fs_material_point;

static inline fs_strain fs_small_strain(const fs_material_point *point)
{
    const double(*h)[3] = point->gradient;
    return (fs_strain){{h[0][0], h[1][1], h[2][2], (h[0][1] + h[1][0]) / 2, (h[1][2] + h[2][1]) / 2,
                        (h[0][2] + h[2][0]) / 2}};
}

FS_SPECIALISED fs_strain fs_elastic_strain(const fs_material *material,
                                           const fs_material_point *point)
{
    fs_strain strain = fs_small_strain(point);
    if (point->temperature_rise != 0) {
        const fs_strain per_degree = fs_thermal_strain(material);
        fs_stress_accumulate(&strain, -point->temperature_rise, &per_degree);
    }
    return strain;
}

FS_SPECIALISED fs_stress fs_material_stress(const fs_material *material,
                                            const fs_material_point *point)
{
    const fs_strain strain = fs_elastic_strain(material, point);
    return fs_stress_from_strain(material, &strain);
}

// The derivative of stress by engineering strain: `moduli`, or if that is NULL, Lamé's constants.
// `projected_lambda` is a further part of lambda, which acts on the element's projection of the
// dilatation instead of that at the point.
typedef struct {
    double lambda, mu, projected_lambda;
    const double (*moduli)[6];
} fs_moduli;

// An element cannot keep its volume at every Gauss point, and locks if it must. So above this
// ratio, where lambda is 9 mu, its pointwise part falls, to 5 mu at 0.5. More would make the mean
// stress ripple, and less would soften the bending of elements that have one pressure.
static const double FS_GREATEST_POINTWISE_POISSON = 0.45;

static inline bool fs_is_rubber(const fs_material *material)
{
    return material->poisson > FS_GREATEST_POINTWISE_POISSON && !material->anisotropy;
}

static inline bool fs_projects_pressure(const fs_material *material)
{
    return fs_is_rubber(material) && !material->has_pointwise_pressure;
}

static inline fs_moduli fs_tangent_of(const fs_material *material)
{
    const double lambda = fs_lame_lambda(material), mu = fs_lame_mu(material);
    const double pointwise =
        fs_projects_pressure(material) ? mu * (5 + 80 * (0.5 - material->poisson)) : lambda;
    return (fs_moduli){pointwise, mu, lambda - pointwise,
                       material->anisotropy ? material->anisotropy->stiffness : NULL};
}

// With all of lambda at the point.
static inline fs_moduli fs_whole_tangent(const fs_material *material)
{
    return (fs_moduli){fs_lame_lambda(material), fs_lame_mu(material), 0,
                       material->anisotropy ? material->anisotropy->stiffness : NULL};
}

// An entry of the 6 x 6 matrix, with the pointwise part of lambda.
FS_SPECIALISED double fs_modulus(const fs_moduli *tangent, int i, int j)
{
    if (tangent->moduli)
        return tangent->moduli[i][j];
    const double shear = i != j ? 0 : i < 3 ? 2 * tangent->mu : tangent->mu;
    return i < 3 && j < 3 ? tangent->lambda + shear : shear;
}

// The place of the tensor's component ij in a stress.
static const int FS_VOIGT[3][3] = {{0, 3, 5}, {3, 1, 4}, {5, 4, 2}};

// The stiffness between two shape functions whose gradients a and b have the integral m of a b':
// block(i, j) = the sum over k and l of C(ik, jl) m(k, l).
FS_SPECIALISED void fs_tangent_block(const fs_moduli *tangent, const double m[restrict 9],
                                     double block[restrict 9])
{
    if (!tangent->moduli) {
        const double trace = m[0] + m[4] + m[8];
        FS_UNROLL
        for (int k = 0; k < 9; k++)
            block[k] = tangent->lambda * m[k] +
                       tangent->mu * (k % 4 == 0 ? m[k] + trace : m[k % 3 * 3 + k / 3]);
        return;
    }
    for (int ij = 0; ij < 9; ij++) {
        double sum = 0;
        FS_UNROLL
        for (int kl = 0; kl < 9; kl++)
            sum += tangent->moduli[FS_VOIGT[ij / 3][kl / 3]][FS_VOIGT[ij % 3][kl % 3]] * m[kl];
        block[ij] = sum;
    }
}
