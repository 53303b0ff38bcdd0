#include "solver/material/logarithm.h"

// Closer principal strains count as equal, where their difference would be a divisor.
static const double EQUAL_STRAINS = 1e-5;
enum { MOST_SWEEPS = 12 };

// Jacobi's method. Beside the diagonal entries i and i + 1 lies entry 3 + i.
FS_SIMD_CLONES bool fs_find_principal_strains(const fs_strain *green,
                                              fs_principal_strains *principal)
{
    fs_strain rest = *green;
    double *a = rest.values;
    fs_vector3 *axes = principal->axes;
    for (int i = 0; i < 3; i++)
        axes[i] = fs_axis(i);
    const double negligible = 1e-30 * fs_contract(green, green);
    for (int sweep = 0; sweep < MOST_SWEEPS && a[3] * a[3] + a[4] * a[4] + a[5] * a[5] > negligible;
         sweep++) {
        FS_UNROLL
        for (int i = 0; i < 3; i++) {
            const int j = (i + 1) % 3, k = (i + 2) % 3;
            const double beside = a[3 + i], half = (a[j] - a[i]) / 2;
            if (3 * beside * beside <= negligible)
                continue;
            const double t = beside / (half + copysign(sqrt(half * half + beside * beside), half)),
                         c = 1 / sqrt(1 + t * t), s = t * c, ki = a[3 + k], jk = a[3 + j];
            a[i] -= t * beside;
            a[j] += t * beside;
            a[3 + i] = 0;
            a[3 + k] = c * ki - s * jk;
            a[3 + j] = s * ki + c * jk;
            const fs_vector3 first = axes[i];
            axes[i] = fs_add_scaled(fs_scale(c, first), -s, axes[j]);
            axes[j] = fs_add_scaled(fs_scale(c, axes[j]), s, first);
        }
    }
    for (int i = 0; i < 3; i++) {
        if (!(a[i] > -0.5))
            return false;
        principal->green[i] = a[i];
        principal->logarithms[i] = log1p(2 * a[i]) / 2;
    }
    return true;
}

fs_strain fs_logarithmic_strain(const fs_principal_strains *principal)
{
    fs_strain strain = {0};
    for (int i = 0; i < 3; i++) {
        const fs_strain along = fs_symmetric_dyad(principal->axes[i], principal->axes[i]);
        fs_stress_accumulate(&strain, principal->logarithms[i], &along);
    }
    return strain;
}

// The divided difference of ln(1 + 2 e) / 2 is atanh(z) / z over the mean squared stretch.
FS_SPECIALISED double first_difference(const fs_principal_strains *p, int i, int j)
{
    const double gap = p->green[i] - p->green[j], inverse = 1 / (1 + p->green[i] + p->green[j]),
                 square = gap * inverse * gap * inverse;
    return square < 1e-4 ? inverse * (1 + square * (1. / 3 + square * (1. / 5 + square / 7)))
                         : (p->logarithms[i] - p->logarithms[j]) / gap;
}

// The second divided difference, over the two strains that lie furthest apart.
FS_SPECIALISED double second_difference(const double e[3], const double first[6], int i, int j,
                                        int k)
{
    const double ij = e[i] - e[j], jk = e[j] - e[k], ik = e[i] - e[k],
                 at_ij = first[FS_VOIGT[i][j]], at_jk = first[FS_VOIGT[j][k]],
                 at_ik = first[FS_VOIGT[i][k]];
    if (fabs(ik) >= fabs(ij) && fabs(ik) >= fabs(jk))
        return fabs(ik) > EQUAL_STRAINS ? (at_ij - at_jk) / ik : -at_ij * at_jk;
    if (fabs(ij) >= fabs(jk))
        return fabs(ij) > EQUAL_STRAINS ? (at_ik - at_jk) / ij : -at_ij * at_ik;
    return fabs(jk) > EQUAL_STRAINS ? (at_ij - at_ik) / jk : -at_ij * at_ik;
}

// By Daleckii and Krein, a change d of E changes component ij of the logarithm by f[i, j] d_ij,
// and to the second order by the sum over k of f[i, k, j] d_ik d_kj.
FS_SIMD_CLONES void fs_apply_chain_rule(const fs_principal_strains *principal,
                                        fs_response *response)
{
    double first[FS_STRESS_COMPONENTS], *stress = response->stress.values;
    FS_UNROLL
    for (int i = 0; i < 3; i++) {
        first[i] = 1 / (1 + 2 * principal->green[i]);
        first[3 + i] = first_difference(principal, i, (i + 1) % 3);
    }
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++)
        for (int j = 0; j < FS_STRESS_COMPONENTS; j++)
            response->moduli[i][j] *= first[i] * first[j];
    FS_UNROLL
    for (int n = 0; n < 27; n++) {
        const int i = n / 9, j = n / 3 % 3, k = n % 3;
        if (j < i)
            continue;
        const double term = (i == k ? 1 : 0.5) * (k == j ? 1 : 0.5) * 2 * stress[FS_VOIGT[i][j]] *
                            second_difference(principal->green, first, i, j, k);
        response->moduli[FS_VOIGT[i][k]][FS_VOIGT[k][j]] += term;
        if (j > i)
            response->moduli[FS_VOIGT[k][j]][FS_VOIGT[i][k]] += term;
    }
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++)
        stress[i] *= first[i];
}
