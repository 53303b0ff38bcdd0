#include "mesh/refine/patch.h"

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
    return fs_add(patch->points[0], offset_at(patch, weights));
}

fs_vector3 fs_patch_normal(const fs_surface_patch *patch, const double weights[3])
{
    const double step = 1e-4, *w = weights;
    const fs_vector3 here = offset_at(patch, w),
                     first = offset_at(patch, (double[]){w[0] - step, w[1] + step, w[2]}),
                     second = offset_at(patch, (double[]){w[0] - step, w[1], w[2] + step});
    return fs_unit(fs_cross(fs_subtract(first, here), fs_subtract(second, here)));
}
