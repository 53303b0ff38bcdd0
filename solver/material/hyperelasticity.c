#include "solver/material/hyperelasticity.h"

#include <string.h>

// Closer principal strains count as equal, where their difference would be a divisor.
static const double EQUAL_STRAINS = 1e-6;

// An energy with its first and second derivatives by the three strains.
typedef struct {
    double value, slopes[3], curvatures[3][3];
} energy;

// The sum of exp(power * isochoric strain) - 1: I1 - 3 for a power of 2, and I2 - 3 for -2.
static energy sum_of_powers(double power, const double strains[3])
{
    const double mean = (strains[0] + strains[1] + strains[2]) / 3;
    double gains[3];
    energy sum = {0};
    for (int i = 0; i < 3; i++)
        sum.value += gains[i] = expm1(power * (strains[i] - mean));
    for (int i = 0; i < 3; i++) {
        sum.slopes[i] = power * (gains[i] - sum.value / 3);
        for (int j = 0; j < 3; j++)
            sum.curvatures[i][j] =
                power * power *
                ((i == j) * (1 + gains[i]) - (1 + gains[i] + gains[j] - sum.value / 3) / 3);
    }
    return sum;
}

// Adds the derivatives of f(x), from those of f by x.
static void add_function(double slope, double curvature, const energy *x, energy *sum)
{
    for (int i = 0; i < 3; i++) {
        sum->slopes[i] += slope * x->slopes[i];
        for (int j = 0; j < 3; j++)
            sum->curvatures[i][j] +=
                slope * x->curvatures[i][j] + curvature * x->slopes[i] * x->slopes[j];
    }
}

// The powers of x from 0 on, and their first and second derivatives.
static void find_powers(double x, int count, double powers[][3])
{
    memcpy(powers[0], (double[3]){1}, sizeof *powers);
    for (int n = 1; n < count; n++) {
        powers[n][0] = x * powers[n - 1][0];
        powers[n][1] = n * powers[n - 1][0];
        powers[n][2] = n * powers[n - 1][1];
    }
}

static void add_polynomial(const fs_law_constants *constants, const double strains[3], energy *sum)
{
    enum { COUNT = FS_MAX_LAW_TERMS + 1 };
    bool has_second = false;
    for (int k = 0; k < COUNT * COUNT; k++)
        has_second |= k % COUNT > 0 && constants->c[k / COUNT][k % COUNT] != 0;
    const energy first = sum_of_powers(2, strains),
                 second = has_second ? sum_of_powers(-2, strains) : (energy){0};
    double a[COUNT][3], b[COUNT][3], by[3][3] = {0}; // derivatives by the two invariants
    find_powers(first.value, COUNT, a);
    find_powers(second.value, COUNT, b);
    for (int k = 0; k < COUNT * COUNT; k++) {
        const double c = constants->c[k / COUNT][k % COUNT];
        for (int m = 0; m < 9 && c != 0; m++)
            by[m / 3][m % 3] += c * a[k / COUNT][m / 3] * b[k % COUNT][m % 3];
    }
    sum->value += by[0][0];
    add_function(by[1][0], by[2][0], &first, sum);
    add_function(by[0][1], by[0][2], &second, sum);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum->curvatures[i][j] += by[1][1] * (first.slopes[i] * second.slopes[j] +
                                                 second.slopes[i] * first.slopes[j]);
}

// The first five terms of the chain's series in I1.
static void add_chains(const fs_law_constants *constants, const double strains[3], energy *sum)
{
    static const double SERIES[] = {1. / 2, 1. / 20, 11. / 1050, 19. / 7000, 519. / 673750};
    const energy first = sum_of_powers(2, strains);
    double powers[6][3], factor = constants->mu[0], at_rest = 3;
    find_powers(3 + first.value, 6, powers);
    for (int n = 1; n <= 5; n++) {
        const double c = factor * SERIES[n - 1];
        sum->value += c * (powers[n][0] - at_rest);
        add_function(c * powers[n][1], c * powers[n][2], &first, sum);
        factor /= constants->locking_stretch * constants->locking_stretch;
        at_rest *= 3;
    }
}

// Adds a function of the logarithm of the volume ratio.
static void add_volumetric(double value, double slope, double curvature, energy *sum)
{
    sum->value += value;
    add_function(slope, curvature, &(energy){.slopes = {1, 1, 1}}, sum);
}

static void add_bulk(fs_law_kind kind, const fs_law_constants *constants, double dilatation,
                     energy *sum)
{
    if (kind == FS_ARRUDA_BOYCE) {
        const double gain = expm1(2 * dilatation), d = constants->d[0];
        add_volumetric((gain / 2 - dilatation) / d, gain / d, 2 * (1 + gain) / d, sum);
        return;
    }
    const double gain = expm1(dilatation), ratio = 1 + gain;
    double powers[2 * FS_MAX_LAW_TERMS + 1][3];
    find_powers(gain, 2 * FS_MAX_LAW_TERMS + 1, powers);
    for (int i = 0; i < FS_MAX_LAW_TERMS; i++) {
        const double *p = powers[2 * i + 2], d = constants->d[i];
        if (d > 0)
            add_volumetric(p[0] / d, ratio * p[1] / d, ratio * (p[1] + ratio * p[2]) / d, sum);
    }
}

// 2 mu / alpha^2 (sum of l^alpha - 3 + (J^(-alpha beta) - 1) / beta), with beta = nu / (1 - 2 nu).
static void add_foam(double mu, double alpha, double poisson, const double strains[3], energy *sum)
{
    const double beta = poisson / (1 - 2 * poisson),
                 dilatation = strains[0] + strains[1] + strains[2],
                 gain = expm1(-alpha * beta * dilatation), factor = 2 * mu / (alpha * alpha);
    for (int i = 0; i < 3; i++) {
        const double own = expm1(alpha * strains[i]);
        sum->value += factor * own;
        sum->slopes[i] += factor * alpha * own;
        sum->curvatures[i][i] += 2 * mu * (1 + own);
    }
    add_volumetric(factor * (beta != 0 ? gain / beta : -alpha * dilatation), -factor * alpha * gain,
                   2 * mu * beta * (1 + gain), sum);
}

void fs_stretch(fs_law_kind kind, const fs_law_constants *constants, const double strains[3],
                fs_response *response)
{
    energy w = {0};
    if (kind == FS_POLYNOMIAL)
        add_polynomial(constants, strains, &w);
    if (kind == FS_ARRUDA_BOYCE)
        add_chains(constants, strains, &w);
    for (int i = 0; i < FS_MAX_LAW_TERMS; i++) {
        const double mu = constants->mu[i], alpha = constants->alpha[i];
        if (kind == FS_HYPERFOAM && mu != 0)
            add_foam(mu, alpha, constants->poisson[i], strains, &w);
        if (kind == FS_OGDEN && mu != 0) {
            const energy powers = sum_of_powers(alpha, strains);
            w.value += 2 * mu / (alpha * alpha) * powers.value;
            add_function(2 * mu / (alpha * alpha), 0, &powers, &w);
        }
    }
    if (kind != FS_HYPERFOAM)
        add_bulk(kind, constants, strains[0] + strains[1] + strains[2], &w);

    response->energy = w.value;
    response->stress = (fs_stress){{w.slopes[0], w.slopes[1], w.slopes[2]}};
    memset(response->moduli, 0, sizeof response->moduli);
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        const double gap = strains[i] - strains[j];
        memcpy(response->moduli[i], w.curvatures[i], sizeof w.curvatures[i]);
        response->moduli[3 + i][3 + i] =
            fabs(gap) > EQUAL_STRAINS
                ? (w.slopes[i] - w.slopes[j]) / (2 * gap)
                : (w.curvatures[i][i] + w.curvatures[j][j] - 2 * w.curvatures[i][j]) / 4;
    }
}
