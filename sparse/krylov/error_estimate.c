#include "sparse/krylov/error_estimate.h"

#include "base/lists.h"

#include <math.h>

// Float cannot be trusted far below the first; above the second, corrections say too little.
static const double TIGHTEST_TARGET = 2e-4, LOOSEST_TARGET = 0.05;
static const double CONTRACTION = 0.5;

// Corrections up to this many times the rounding are noise.
static const double NOISE = 4;

// Of the tolerance.
static const double NEGLIGIBLE = 1e-3;

// Flexibility times the error's energy norm bounds its largest entry. Only an error that lies
// wholly in the softest motion reaches the bound, so it may pass the tolerance by this much.
static const double FLEXIBILITY_ALLOWANCE = 5;

fs_error_estimate fs_error_estimate_begin(double tolerance, bool unloaded)
{
    return (fs_error_estimate){
        tolerance, unloaded, {{.error = INFINITY}, {.error = INFINITY}}, .error = INFINITY};
}

static double relative(const fs_error_estimate *estimate, int k, double size)
{
    const fs_norm *norm = &estimate->norms[k];
    const bool rigid = k == FS_ENERGY_NORM && estimate->unloaded &&
                       norm->solution <= NOISE * NOISE * norm->rounding;
    return rigid || size == 0 ? 0 : size / norm->solution;
}

// The relative error that norm k's absolute one stands for.
static double judge(const fs_error_estimate *estimate, int k, double flexibility)
{
    const fs_norm *norm = &estimate->norms[k];
    const double own = relative(estimate, k, FS_MAX(norm->error, norm->rounding));
    if (k != FS_ENERGY_NORM || flexibility == 0)
        return own;
    return FS_MAX(own, relative(estimate, FS_MAXIMUM_NORM,
                                flexibility * norm->error / FLEXIBILITY_ALLOWANCE));
}

// The ratio tells how well the previous correction was solved for. The latest may have been solved
// more loosely, and one good ratio after a bad one may be luck.
static double expected_ratio(const fs_error_estimate *estimate, double ratio, double inner_error)
{
    const double expected = FS_MAX(FS_MAX(ratio, estimate->last_ratio), inner_error);
    if (estimate->last_inner_error == 0)
        return expected;
    return FS_MAX(expected,
                  ratio * inner_error / FS_MAX(estimate->last_inner_error, 0.1 * TIGHTEST_TARGET));
}

bool fs_residual_is_rounding(const fs_error_estimate *estimate)
{
    return estimate->least_energy_error <= NOISE * estimate->norms[FS_ENERGY_NORM].rounding;
}

// The rounding of the residual is a small random load. A soft motion magnifies it, and corrections
// cannot shrink below that response.
static bool is_noise(const fs_error_estimate *estimate, int k)
{
    const fs_norm *norm = &estimate->norms[k];
    return norm->correction <= NOISE * norm->rounding ||
           (fs_residual_is_rounding(estimate) &&
            relative(estimate, k, norm->correction) <= NEGLIGIBLE * estimate->tolerance);
}

void fs_error_estimate_update(fs_error_estimate *estimate, const fs_correction *correction)
{
    // A norm that is settled, or down to noise, need not contract any further.
    bool noise[FS_NORM_COUNT], open[FS_NORM_COUNT];
    double ratio = 0;
    for (int k = 0; k < FS_NORM_COUNT; k++) {
        fs_norm *norm = &estimate->norms[k];
        noise[k] = correction->reached && is_noise(estimate, k);
        norm->error = noise[k] ? norm->correction : norm->error + norm->correction;
        open[k] =
            !noise[k] && !(judge(estimate, k, correction->flexibility) <= estimate->tolerance);
        if (open[k])
            ratio = FS_MAX(ratio, estimate->corrections > 0
                                      ? norm->correction / norm->previous_correction
                                      : INFINITY);
        norm->previous_correction = norm->correction;
    }
    const double expected = expected_ratio(estimate, ratio, correction->error);
    estimate->contracting = ratio < CONTRACTION || estimate->corrections == 0;
    estimate->last_ratio = estimate->corrections > 0 ? ratio : 0;
    estimate->last_inner_error = correction->error;
    estimate->corrections++;

    estimate->error = fs_residual_is_rounding(estimate)
                          ? 0
                          : relative(estimate, FS_ENERGY_NORM, estimate->least_energy_error);
    estimate->accepted = estimate->error <= estimate->tolerance;
    for (int k = 0; k < FS_NORM_COUNT; k++) {
        fs_norm *norm = &estimate->norms[k];
        if (open[k])
            norm->error = correction->reached && expected < CONTRACTION
                              ? expected / (1 - expected) * norm->correction
                              : INFINITY;
        const double error = judge(estimate, k, noise[k] ? 0 : correction->flexibility);
        estimate->error = FS_MAX(estimate->error, error);
        estimate->accepted &= error <= estimate->tolerance * (noise[k] ? FS_ROUNDING_ALLOWANCE : 1);
    }
    estimate->lost_in_rounding =
        !estimate->accepted && noise[FS_ENERGY_NORM] && !open[FS_MAXIMUM_NORM];
}

fs_correction fs_plan_correction(const fs_error_estimate *estimate)
{
    double error = estimate->error;
    if (!isfinite(error))
        error =
            estimate->corrections == 1
                ? estimate->last_inner_error *
                      relative(estimate, FS_ENERGY_NORM, estimate->norms[FS_ENERGY_NORM].correction)
                : 1;
    const double gain = FS_MIN(0.4 * estimate->tolerance / error, LOOSEST_TARGET);
    const double count =
        FS_MAX(ceil(log(gain) / log(TIGHTEST_TARGET)), estimate->corrections == 0 ? 2 : 1);
    return (fs_correction){FS_MIN(pow(gain, 1 / count), LOOSEST_TARGET), FS_MIN(error, 1)};
}
