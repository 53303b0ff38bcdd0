// A tetrahedron's distortion is the sum of its squared edges to the power 3/2, over its volume, and
// 1 if it is regular. Each corner of a sliver in turn descends on the sum of its elements' squared
// distortions.
#include "mesh/refine/smoothing.h"

#include "mesh/measure.h"
#include "mesh/topology.h"

static const double OF_REGULAR = 124.7; // 6^(3/2) * 6 sqrt(2)

// Elements that are stretched on purpose stay below this distortion.
static const double SLIVER = 25;
enum { SWEEPS = 3, TRIALS = 4 };

// With its gradient by the position of one corner. Infinite for an element that is inside out.
static double distortion_of(const fs_mesh *mesh, fs_index element, int place, fs_vector3 *gradient)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const int *side = fs_type(FS_TET10)->sides[place].nodes;
    const fs_vector3 *x = mesh->positions, a = fs_subtract(x[nodes[side[0]]], x[nodes[place]]),
                     b = fs_subtract(x[nodes[side[1]]], x[nodes[place]]),
                     c = fs_subtract(x[nodes[side[2]]], x[nodes[place]]),
                     sum = fs_add(a, fs_add(b, c)),
                     normal = fs_cross(fs_subtract(b, a), fs_subtract(c, a));
    const double volume = fs_dot(normal, a) / 6,
                 squares = 4 * (fs_dot(a, a) + fs_dot(b, b) + fs_dot(c, c)) - fs_dot(sum, sum);
    if (!(volume > 0))
        return INFINITY;
    const double distortion = squares * sqrt(squares) / (OF_REGULAR * volume);
    *gradient =
        fs_add_scaled(fs_scale(distortion / (6 * volume), normal), -3 * distortion / squares, sum);
    return distortion;
}

static double cost_at(const fs_mesh *mesh, const fs_lists *stars, fs_index corner,
                      fs_vector3 *gradient)
{
    double sum = 0;
    *gradient = (fs_vector3){0};
    for (fs_index k = stars->start[corner]; k < stars->start[corner + 1]; k++) {
        const fs_index element = stars->items[k];
        fs_vector3 own = {0};
        const double distortion =
            distortion_of(mesh, element, fs_corner_position(mesh, element, corner), &own);
        sum += distortion * distortion;
        *gradient = fs_add_scaled(*gradient, 2 * distortion, own);
    }
    return sum;
}

// The first step would halve the cost if that were linear; for a lone sliver it adds a quarter to
// the height. Steps then grow while they succeed.
static void move_corner(fs_mesh *mesh, const fs_lists *stars, fs_index corner)
{
    fs_vector3 gradient, *position = &mesh->positions[corner];
    double cost = cost_at(mesh, stars, corner, &gradient);
    if (!isfinite(cost) || fs_dot(gradient, gradient) == 0)
        return;
    double length = cost / fs_length(gradient) / 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        const fs_vector3 start = *position;
        fs_vector3 next_gradient;
        *position = fs_add_scaled(start, -length, fs_unit(gradient));
        const double next = cost_at(mesh, stars, corner, &next_gradient);
        if (next < cost) {
            cost = next;
            gradient = next_gradient;
            length *= 1.5;
        } else {
            *position = start;
            length /= 4;
        }
    }
}

fs_status fs_smooth_slivers(fs_mesh *mesh, const bool is_on_surface[], fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_lists corners = {mesh->element_count,
                              .items = FS_NEW(&scratch, fs_index, 4 * (size_t)mesh->element_count),
                              4};
    atomic_bool *is_due = FS_NEW(&scratch, atomic_bool, mesh->corner_count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int a = 0; a < 4; a++)
            corners.items[4 * (size_t)element + a] = fs_element_nodes(mesh, element)[a];
    fs_lists stars;
    FS_TRY(fs_lists_transpose(&scratch, &corners, mesh->corner_count, &stars, NULL, error));
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
#pragma omp parallel for
        for (fs_index element = 0; element < mesh->element_count; element++)
            if (distortion_of(mesh, element, 0, &(fs_vector3){0}) > SLIVER)
                for (int a = 0; a < 4; a++)
                    atomic_store_explicit(&is_due[fs_element_nodes(mesh, element)[a]], true,
                                          memory_order_relaxed);
        for (fs_index corner = 0; corner < mesh->corner_count; corner++) {
            if (is_due[corner] && !is_on_surface[corner])
                move_corner(mesh, &stars, corner);
            atomic_store_explicit(&is_due[corner], false, memory_order_relaxed);
        }
    }
    return FS_OK;
}
