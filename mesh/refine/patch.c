#include "mesh/refine/patch.h"

const int FS_QUARTER_CORNERS[4][3][2] = {{{0, 0}, {2, 0}, {0, 2}},
                                         {{2, 0}, {2, 2}, {0, 2}},
                                         {{2, 0}, {4, 0}, {2, 2}},
                                         {{0, 2}, {2, 2}, {0, 4}}};

// The patch that holds a point, and the point's coordinates in that.
static const fs_surface_patch *finest_at(const fs_surface_patch *patch, const double w[3],
                                         double own[3])
{
    const double u = 2 * w[0], v = 2 * w[1], t = 2 * w[2];
    const double in_quarters[4][3] = {
        {u - 1, v, t}, {1 - t, 1 - u, 1 - v}, {u, v - 1, t}, {u, v, t - 1}};
    const int quarter = u > 1 ? 0 : v > 1 ? 2 : t > 1 ? 3 : 1;
    for (int a = 0; a < 3; a++)
        own[a] = patch->quarters ? in_quarters[quarter][a] : w[a];
    return patch->quarters ? &patch->quarters[quarter] : patch;
}

// Lagrange's interpolation in Silvester's form. Offsets keep a flat patch exactly in its plane.
static fs_vector3 offset_at(const fs_surface_patch *patch, const double weights[3])
{
    double factors[3][FS_PATCH_DEGREE + 1];
    for (int a = 0; a < 3; a++) {
        factors[a][0] = 1;
        for (int n = 0; n < FS_PATCH_DEGREE; n++)
            factors[a][n + 1] = factors[a][n] * (FS_PATCH_DEGREE * weights[a] - n) / (n + 1);
    }
    fs_vector3 sum = {0};
    for (int k = 0; k <= FS_PATCH_DEGREE; k++)
        for (int j = 0; j + k <= FS_PATCH_DEGREE; j++)
            sum = fs_add_scaled(sum,
                                factors[0][FS_PATCH_DEGREE - j - k] * factors[1][j] * factors[2][k],
                                fs_subtract(patch->points[fs_patch_point(j, k)], patch->points[0]));
    return sum;
}

fs_vector3 fs_patch_position(const fs_surface_patch *patch, const double weights[3])
{
    double w[3];
    patch = finest_at(patch, weights, w);
    return fs_add(patch->points[0], offset_at(patch, w));
}

fs_vector3 fs_patch_normal(const fs_surface_patch *patch, const double weights[3])
{
    const double step = 1e-4;
    double w[3];
    patch = finest_at(patch, weights, w);
    const fs_vector3 here = offset_at(patch, w),
                     first = offset_at(patch, (double[]){w[0] - step, w[1] + step, w[2]}),
                     second = offset_at(patch, (double[]){w[0] - step, w[1], w[2] + step});
    return fs_unit(fs_cross(fs_subtract(first, here), fs_subtract(second, here)));
}
