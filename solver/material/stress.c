#include "solver/material/stress.h"

#include "base/lists.h"

#include <float.h>

// From differences, so that a large pressure leaves no trace in it.
static fs_stress deviator_of(const fs_stress *stress)
{
    const double *s = stress->values;
    const double a = (s[0] - s[1]) / 3, b = (s[1] - s[2]) / 3, c = (s[2] - s[0]) / 3;
    return (fs_stress){{a - c, b - a, c - b, s[3], s[4], s[5]}};
}

static fs_stress square_of(const fs_stress *stress)
{
    const double xx = stress->values[0], yy = stress->values[1], zz = stress->values[2],
                 xy = stress->values[3], yz = stress->values[4], xz = stress->values[5];
    return (fs_stress){{xx * xx + xy * xy + xz * xz, xy * xy + yy * yy + yz * yz,
                        xz * xz + yz * yz + zz * zz, (xx + yy) * xy + xz * yz,
                        (yy + zz) * yz + xy * xz, (xx + zz) * xz + xy * yz}};
}

// Three times Lode's angle is the angle between the deviator S and the deviator of S^2. Taking it
// from both its sine and its cosine keeps the digits that acos loses at a repeated principal value.
static double lode_angle(const fs_stress *deviator, double norm_squared)
{
    const fs_stress square = square_of(deviator);
    fs_stress across = deviator_of(&square);
    const double along = fs_contract(&across, deviator);
    fs_stress_accumulate(&across, -along / norm_squared, deviator);
    return atan2(sqrt(fs_contract(&across, &across) * norm_squared), along) / 3;
}

fs_stress_invariants fs_stress_invariants_of(const fs_stress *stress)
{
    const double mean = (stress->values[0] + stress->values[1] + stress->values[2]) / 3;
    const fs_stress deviator = deviator_of(stress);
    double scale = 0;
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++)
        scale = FS_MAX(scale, fabs(deviator.values[i]));
    if (scale < DBL_MIN)
        return (fs_stress_invariants){0, {mean, mean, mean}};

    // Scaled to about 1, its powers neither overflow nor vanish.
    fs_stress unit = {0};
    fs_stress_accumulate(&unit, 1 / scale, &deviator);
    const double norm_squared = fs_contract(&unit, &unit), angle = lode_angle(&unit, norm_squared);
    const double von_mises = scale * sqrt(1.5 * norm_squared);
    const double along = von_mises * cos(angle) / 3, across = von_mises * sin(angle) / sqrt(3);
    const double first = 2 * along, second = FS_MIN(across - along, first);
    return (fs_stress_invariants){von_mises,
                                  {mean + first, mean + second, mean + (-along - across)}};
}
