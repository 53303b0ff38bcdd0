#include "mesh/surface/curvature.h"

#include "base/numeric/symmetric.h"
#include "mesh/round_surface.h"

// Of the distance from the global origin.
static const double ON_AXIS = 1e-6;

fs_curvature fs_round_curvature(fs_vector3 normal, fs_vector3 straight, double curvature)
{
    fs_curvature round = {{{curvature, 0, 0}, {0, curvature, 0}, {0, 0, curvature}}};
    fs_add_dyad(round.rows, -curvature, normal, normal);
    fs_add_dyad(round.rows, -curvature, straight, straight);
    return round;
}

double fs_greater_curvature(const fs_curvature *curvature)
{
    const fs_vector3 *h = curvature->rows;
    const double mean = (h[0].x + h[1].y + h[2].z) / 2,
                 squares = fs_dot(h[0], h[0]) + fs_dot(h[1], h[1]) + fs_dot(h[2], h[2]);
    return mean + copysign(sqrt(fmax(squares / 2 - mean * mean, 0)), mean);
}

fs_surface_offset fs_offset_from_osculating(fs_vector3 normal, const fs_curvature *curvature,
                                            fs_vector3 u)
{
    const double k = fs_greater_curvature(curvature), height = fs_dot(normal, u);
    const fs_vector3 slope = fs_add_scaled(fs_rows_times(curvature->rows, u), k * height, normal);
    const double level = height + fs_dot(slope, u) / 2, ratio = sqrt(fmax(1 + 2 * k * level, 1e-6));
    return (fs_surface_offset){2 * level / (1 + ratio), fs_scale(1 / ratio, fs_add(normal, slope))};
}

double fs_curvature_about(fs_vector3 origin, fs_vector3 axis, fs_vector3 position)
{
    const double radius = fs_length(fs_radius_to(&(fs_round_surface){origin, axis}, position));
    return radius > ON_AXIS * (fs_length(position) + fs_length(origin)) ? 1 / radius : 0;
}

void fs_match_curvature(fs_curvature *curvature, fs_vector3 velocity, fs_vector3 change)
{
    const fs_vector3 lacking = fs_subtract(change, fs_rows_times(curvature->rows, velocity)),
                     inverse = fs_scale(1 / fs_dot(velocity, velocity), velocity);
    fs_add_dyad(curvature->rows, 1, lacking, inverse);
    fs_add_dyad(curvature->rows, 1, inverse, lacking);
    fs_add_dyad(curvature->rows, -fs_dot(lacking, velocity), inverse, inverse);
}

// The symmetric part of the sum of each normal times the gradient of its barycentric coordinate.
fs_curvature fs_triangle_curvature(const fs_vector3 corners[3], const fs_vector3 normals[3])
{
    const fs_vector3 area =
        fs_cross(fs_subtract(corners[1], corners[0]), fs_subtract(corners[2], corners[0]));
    fs_curvature curvature = {0};
    for (int a = 0; a < 3; a++) {
        const fs_vector3 gradient =
            fs_scale(1 / fs_dot(area, area),
                     fs_cross(area, fs_subtract(corners[(a + 2) % 3], corners[(a + 1) % 3])));
        fs_add_dyad(curvature.rows, 0.5, normals[a], gradient);
        fs_add_dyad(curvature.rows, 0.5, gradient, normals[a]);
    }
    return curvature;
}
