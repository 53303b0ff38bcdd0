#include "mesh/surface/revolved.h"

#include "base/numeric/symmetric.h"

#include <lapack.h>

enum { MOST_STEPS = 30, FREE_STEPS = 5, MOST_UNKNOWNS = 7 };

fs_meridian_place fs_meridian_place_of(const fs_revolved *surface, fs_vector3 position)
{
    const fs_vector3 offset = fs_subtract(position, surface->origin);
    const double height = fs_dot(offset, surface->axis);
    const fs_vector3 across = fs_add_scaled(offset, -height, surface->axis);
    const double radius = fs_length(across);
    return (fs_meridian_place){radius, height, fs_scale(radius > 0 ? 1 / radius : 0, across)};
}

// With d from the profile's point, the profile is f = d.n + curvature d.d / 2 = 0, which holds for
// a line too. `rates` gets the distance's derivatives by a shift along n, the slope and the
// curvature.
static fs_surface_offset offset_with_rates(const fs_revolved *surface, fs_vector3 position,
                                           double rates[3])
{
    const fs_meridian_place place = fs_meridian_place_of(surface, position);
    const double r = place.radius - surface->radius, z = place.height - surface->height,
                 c = cos(surface->slope), s = sin(surface->slope), k = surface->curvature,
                 f = r * c + z * s + k * (r * r + z * z) / 2,
                 steepness = sqrt(fmax(1 + 2 * k * f, 1e-12)), distance = 2 * f / (1 + steepness);
    rates[0] = -(1 + k * (r * c + z * s)) / steepness;
    rates[1] = (z * c - r * s) / steepness;
    rates[2] = (r * r + z * z - distance * distance) / (2 * steepness);
    return (fs_surface_offset){distance,
                               fs_add_scaled(fs_scale((c + k * r) / steepness, place.outward),
                                             (s + k * z) / steepness, surface->axis)};
}

fs_surface_offset fs_offset_from_revolved(const fs_revolved *surface, fs_vector3 position)
{
    if (surface->kind == FS_PLANE)
        return (fs_surface_offset){fs_dot(fs_subtract(position, surface->origin), surface->axis),
                                   surface->axis};
    return offset_with_rates(surface, position, (double[3]){0});
}

fs_revolved fs_revolved_plane(fs_vector3 point, fs_vector3 normal)
{
    return (fs_revolved){FS_PLANE, point, normal, .slope = M_PI / 2};
}

fs_revolved fs_revolved_of_round(fs_round_surface round)
{
    if (fs_length(round.axis) > 0)
        return (fs_revolved){FS_CYLINDER, round.centre, round.axis, round.radius};
    return (fs_revolved){FS_SPHERE, round.centre, fs_axis(2), round.radius,
                         .curvature = 1 / round.radius};
}

static fs_vector3 mean_of(int count, const fs_vector3 vectors[])
{
    fs_vector3 mean = {0};
    for (int i = 0; i < count; i++)
        mean = fs_add_scaled(mean, 1.0 / count, vectors[i]);
    return mean;
}

// A turn w about the mean point, with a slide t, moves a surface of revolution in itself:
// w.(x × n) + t.n = 0. The best t is linear in w. A cone's normals also keep their angle to w.
void fs_guess_axis(fs_revolved *surface, int count, const fs_vector3 points[],
                   const fs_vector3 normals[])
{
    const fs_vector3 middle = mean_of(count, points), mean_normal = mean_of(count, normals);
    fs_vector3 spread[3] = {{0}}, coupling[3] = {{0}}, inverse[3], unused[3], misfit[3] = {{0}};
    for (int i = 0; i < count; i++) {
        fs_add_dyad(spread, 1, normals[i], normals[i]);
        fs_add_dyad(coupling, 1, normals[i], fs_cross(fs_subtract(points[i], middle), normals[i]));
    }
    fs_pseudo_inverse(spread, 1e-9 * count, inverse, unused);
    for (int i = 0; i < count; i++) {
        const fs_vector3 share = fs_rows_times(inverse, normals[i]);
        fs_vector3 rest = fs_cross(fs_subtract(points[i], middle), normals[i]);
        for (int k = 0; k < 3; k++)
            rest = fs_add_scaled(rest, -fs_component(share, k), coupling[k]);
        rest = surface->kind == FS_CONE ? fs_subtract(normals[i], mean_normal) : rest;
        fs_add_dyad(misfit, 1, rest, rest);
    }
    surface->axis = fs_least_eigenvector(misfit);
    surface->origin =
        fs_add(middle, fs_cross(fs_rows_times(inverse, fs_rows_times(coupling, surface->axis)),
                                surface->axis));
}

static fs_vector3 in_meridian(const fs_revolved *surface, fs_vector3 position)
{
    const fs_meridian_place place = fs_meridian_place_of(surface, position);
    return (fs_vector3){place.radius, place.height, 0};
}

// About the points' mean, a (d.d - mean of d.d) + b.d = 0 is linear in a and b. Taubin's scale for
// a makes the least eigenvector a good circle.
static void fit_profile(fs_revolved *surface, int count, const fs_vector3 points[])
{
    fs_vector3 mean = {0}, moments[3] = {{0}};
    double square = 0;
    for (int i = 0; i < count; i++) {
        const fs_vector3 place = in_meridian(surface, points[i]);
        mean = fs_add_scaled(mean, 1.0 / count, place);
        square += fs_dot(place, place) / count;
    }
    square -= fs_dot(mean, mean);
    const double scale = 2 * sqrt(square);
    for (int i = 0; i < count; i++) {
        fs_vector3 d = fs_subtract(in_meridian(surface, points[i]), mean);
        d.z = surface->kind == FS_TORUS ? (fs_dot(d, d) - square) / scale : scale;
        fs_add_dyad(moments, 1, d, d);
    }
    const fs_vector3 best = fs_least_eigenvector(moments);
    surface->curvature = surface->kind == FS_TORUS ? 2 * best.z / scale : 0;
    surface->slope = atan2(best.y, best.x);
    const double shift = surface->curvature * square / (1 + hypot(best.x, best.y));
    surface->radius = mean.x + shift * cos(surface->slope);
    surface->height = mean.y + shift * sin(surface->slope);
}

// One Gauss-Newton step in two shifts and two tilts of the axis, and in the profile. Returns the
// sum of the squared distances before it.
static double improve(fs_revolved *surface, int count, const fs_vector3 points[])
{
    const fs_vector3 first = fs_unit(fs_cross(surface->axis, fs_axis(fabs(surface->axis.x) > 0.6))),
                     second = fs_cross(surface->axis, first);
    const int order = surface->kind == FS_TORUS ? MOST_UNKNOWNS : MOST_UNKNOWNS - 1;
    double matrix[MOST_UNKNOWNS][MOST_UNKNOWNS] = {{0}}, step[MOST_UNKNOWNS] = {0}, squares = 0;
    for (int i = 0; i < count; i++) {
        double rates[MOST_UNKNOWNS];
        const fs_surface_offset offset = offset_with_rates(surface, points[i], rates + 4);
        const fs_vector3 moment = fs_cross(fs_subtract(points[i], surface->origin), offset.normal);
        for (int k = 0; k < 2; k++) {
            rates[k] = -fs_dot(offset.normal, k ? second : first);
            rates[2 + k] = -fs_dot(moment, k ? second : first);
        }
        squares += offset.distance * offset.distance;
        for (int row = 0; row < order; row++) {
            step[row] -= rates[row] * offset.distance;
            for (int column = 0; column <= row; column++)
                matrix[row][column] += rates[row] * rates[column] * (row == column ? 1 + 1e-13 : 1);
        }
    }
    int failure;
    LAPACK_dposv("U", &order, &(int){1}, matrix[0], &(int){MOST_UNKNOWNS}, step, &order, &failure);
    if (failure)
        return NAN;
    const fs_vector3 tilt = fs_add_scaled(fs_scale(step[2], first), step[3], second);
    surface->origin =
        fs_add_scaled(fs_add_scaled(surface->origin, step[0], first), step[1], second);
    surface->axis = fs_unit(fs_add(surface->axis, fs_cross(tilt, surface->axis)));
    return squares;
}

// The profile follows each step of the axis by its own fit, which widens the reach of the steps.
void fs_fit_revolved(fs_revolved *surface, int count, const fs_vector3 points[])
{
    const fs_vector3 middle = mean_of(count, points);
    fs_revolved trial = *surface;
    double least = INFINITY;
    for (int step = 0; step < MOST_STEPS; step++) {
        trial.origin =
            fs_add_scaled(trial.origin, fs_meridian_place_of(&trial, middle).height, trial.axis);
        fit_profile(&trial, count, points);
        const fs_revolved before = trial;
        const double squares = improve(&trial, count, points);
        if (squares < least || step == 0)
            *surface = before;
        if (isnan(squares) || (step >= FREE_STEPS && squares > 0.7 * least))
            break;
        least = fmin(least, squares);
    }
}
