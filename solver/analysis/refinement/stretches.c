// The structure tensor G is the sum over the stress components of grad s grad s'. Its eigenvalues
// are the squared rates at which the stress changes along its axes.
#include "solver/analysis/refinement/stretches.h"

#include "mesh/element/map.h"
#include "mesh/measure.h"
#include "mesh/refine/ancestry.h"
#include "mesh/refine/sizes.h"

// Only so many elements around a notch are stretched. In a slender member, long elements would cost
// hundreds of iterations.
static const double REACH = 3;

// Elements of the first mesh are flat below this ratio of height to width, as in a thin wall or at
// a feather edge. Stretched as well, their parts would become slivers that curving folds.
static const double FLAT = 0.25;

static fs_stress structure_of(const fs_mesh *mesh, const fs_results *results, fs_index element,
                              double level)
{
    const fs_index *points = fs_element_points(mesh, &results->points, element);
    const fs_element_map map = fs_element_map_at(mesh, element, (double[]){0.25, 0.25, 0.25, 0.25});
    fs_stress sum = {0};
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++) {
        fs_vector3 g = {0}; // at the centre, where only the mid-edge functions slope
        for (int edge = 0; edge < 6; edge++) {
            const int *ends = fs_type(FS_TET10)->edges[edge];
            g = fs_add_scaled(g, results->stresses[points[4 + edge]].values[i] / level,
                              fs_add(map.gradients[ends[0]], map.gradients[ends[1]]));
        }
        fs_stress_accumulate(
            &sum, fabs(map.volume) * (i < 3 ? 1 : 2),
            &(fs_stress){{g.x * g.x, g.y * g.y, g.z * g.z, g.x * g.y, g.y * g.z, g.x * g.z}});
    }
    return sum;
}

fs_status fs_add_stress_changes(const fs_stress_survey *survey, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_demands *demands = survey->about.demands;
    const fs_mesh *mesh = demands->mesh;
    const fs_lists *around = &mesh->corner_elements;
    fs_stress *of_elements = FS_NEW(&scratch, fs_stress, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        of_elements[element] = structure_of(mesh, survey->results, element, survey->level);
#pragma omp parallel for
    for (fs_index corner = 0; corner < mesh->corner_count; corner++) {
        demands->is_in_notch[corner] = survey->curvatures[corner] > 0;
        for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++)
            fs_stress_accumulate(&demands->changes[corner], 1, &of_elements[around->items[k]]);
    }
    return FS_OK;
}

// (G - l1)(G - l2) projects on the axis of the least eigenvalue.
static fs_vector3 stretch_of(const fs_stress *changes)
{
    const double trace = changes->values[0] + changes->values[1] + changes->values[2];
    if (!(trace > 0))
        return (fs_vector3){0};
    fs_stress g = {0};
    fs_stress_accumulate(&g, 1 / trace, changes);
    const fs_vector3 l = fs_stress_invariants_of(&g).principal;
    const double stretch = fmin(sqrt(l.y / fmax(l.z, 1e-4)), FS_MOST_STRETCH);
    if (!(stretch > 1.1))
        return (fs_vector3){0};
    fs_vector3 axis = {0};
    for (int i = 0; i < 3; i++) {
        const fs_vector3 once = fs_add_scaled(fs_traction(&g, fs_axis(i)), -l.x, fs_axis(i)),
                         twice = fs_add_scaled(fs_traction(&g, once), -l.y, once);
        axis = fs_dot(twice, twice) > fs_dot(axis, axis) ? twice : axis;
    }
    return fs_scale(sqrt(1 - 1 / (stretch * stretch)), fs_unit(axis));
}

// Over its largest face, whose width is its least height. A needle is not flat.
static double height_to_width(const fs_mesh *mesh, fs_index element)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    double twice_area = 0, longest = 0;
    for (int a = 0; a < 4; a++) {
        const fs_vector3 x = mesh->positions[nodes[a]],
                         side = fs_subtract(mesh->positions[nodes[(a + 1) % 4]], x),
                         diagonal = fs_subtract(mesh->positions[nodes[(a + 2) % 4]], x);
        twice_area = fmax(twice_area, fs_length(fs_cross(side, diagonal)));
        longest = fmax(longest, fmax(fs_length(side), fs_length(diagonal)));
    }
    return 6 * fs_corner_volume(mesh, element) / twice_area * (longest / twice_area);
}

static bool is_among_flat_elements(const fs_mesh *mesh, fs_index corner)
{
    const fs_lists *around = &mesh->corner_elements;
    double sum = 0;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++)
        sum += height_to_width(mesh->first->mesh, mesh->first_elements[around->items[k]]);
    return sum < FLAT * (around->start[corner + 1] - around->start[corner]);
}

fs_status fs_find_stretches(const fs_demands *demands, fs_vector3 stretches[], fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = demands->mesh;
    double *distances = FS_NEW(&scratch, double, mesh->corner_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        distances[corner] =
            demands->is_in_notch[corner] && demands->factors[corner] < 1 ? 0 : INFINITY;
    FS_TRY(fs_grade_sizes(mesh, NULL, 1, distances, error));
#pragma omp parallel for
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        stretches[corner] = distances[corner] <= REACH * demands->widths[corner] &&
                                    !is_among_flat_elements(mesh, corner)
                                ? stretch_of(&demands->changes[corner])
                                : (fs_vector3){0};
    return FS_OK;
}
