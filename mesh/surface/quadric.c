#include "mesh/surface/quadric.h"

#include "base/numeric/symmetric.h"

#include <lapack.h>

// Each factor is held back by this many times the squared misfit. So the terms in z, which can
// fold the quadric, come in only where the points ask for them clearly.
static const double RESTRAINTS[FS_QUADRIC_TERMS] = {0.1, 0.1, 1, 1, 1, 30, 30, 30};
static const double FIRST_MISFIT = 1e-2, LEAST_MISFIT = 1e-4;
enum { ROUNDS = 3 };

// Returns the height above the quadric.
static double evaluate(const fs_quadric *quadric, fs_vector3 position, fs_vector3 *local,
                       double terms[FS_QUADRIC_TERMS])
{
    const fs_vector3 p = *local = fs_scale(
        1 / quadric->unit, fs_rows_times(quadric->axes, fs_subtract(position, quadric->origin)));
    const double all[] = {p.x,       p.y,       p.x * p.x, p.x * p.y,
                          p.y * p.y, p.x * p.z, p.y * p.z, p.z * p.z};
    double height = p.z;
    for (int k = 0; k < FS_QUADRIC_TERMS; k++) {
        terms[k] = all[k];
        height -= quadric->factors[k] * all[k];
    }
    return height;
}

static double weight_at(fs_vector3 local)
{
    return pow(0.3 + fs_dot(local, local), -3);
}

static void fit_factors(fs_quadric *quadric, bool is_level, double variance, int count,
                        const fs_vector3 points[])
{
    double matrix[FS_QUADRIC_TERMS][FS_QUADRIC_TERMS] = {{0}}, sums[FS_QUADRIC_TERMS] = {0};
    for (int i = 0; i < count; i++) {
        double terms[FS_QUADRIC_TERMS];
        fs_vector3 local;
        evaluate(quadric, points[i], &local, terms);
        const double weight = weight_at(local);
        for (int row = 0; row < FS_QUADRIC_TERMS; row++) {
            sums[row] += weight * terms[row] * local.z;
            for (int column = 0; column <= row; column++)
                matrix[row][column] += weight * terms[row] * terms[column];
        }
    }
    for (int k = 0; k < FS_QUADRIC_TERMS; k++)
        matrix[k][k] += RESTRAINTS[k] * variance;
    const int first = is_level ? 2 : 0, order = FS_QUADRIC_TERMS - first;
    int failure;
    LAPACK_dposv("U", &order, &(int){1}, &matrix[first][first], &(int){FS_QUADRIC_TERMS},
                 sums + first, &order, &failure);
    for (int k = first; !failure && k < FS_QUADRIC_TERMS; k++)
        quadric->factors[k] = sums[k];
}

fs_quadric fs_fit_quadric(fs_vector3 origin, fs_vector3 normal, bool is_known, int count,
                          const fs_vector3 points[])
{
    const fs_vector3 first = fs_unit(fs_cross(normal, fs_axis(fabs(normal.x) > 0.6)));
    fs_quadric quadric = {origin, {first, fs_cross(normal, first), normal}};
    for (int i = 0; i < count; i++)
        quadric.unit += 0.6 * fs_length(fs_subtract(points[i], origin)) / count;
    double variance = FIRST_MISFIT * FIRST_MISFIT;
    for (int round = 0; round < ROUNDS; round++) {
        fit_factors(&quadric, is_known, variance, count, points);
        variance = LEAST_MISFIT * LEAST_MISFIT;
        for (int i = 0; i < count; i++) {
            fs_vector3 local;
            const double height =
                evaluate(&quadric, points[i], &local, (double[FS_QUADRIC_TERMS]){0});
            variance += weight_at(local) * height * height / count;
        }
    }
    return quadric;
}

fs_surface_offset fs_offset_from_quadric(const fs_quadric *quadric, fs_vector3 position)
{
    fs_vector3 p, gradient = {0};
    const double height = evaluate(quadric, position, &p, (double[FS_QUADRIC_TERMS]){0}),
                 *f = quadric->factors;
    const double rates[3] = {-f[0] - 2 * f[2] * p.x - f[3] * p.y - f[5] * p.z,
                             -f[1] - f[3] * p.x - 2 * f[4] * p.y - f[6] * p.z,
                             1 - f[5] * p.x - f[6] * p.y - 2 * f[7] * p.z};
    for (int k = 0; k < 3; k++)
        gradient = fs_add_scaled(gradient, rates[k], quadric->axes[k]);
    return (fs_surface_offset){quadric->unit * height / fs_length(gradient), fs_unit(gradient)};
}
