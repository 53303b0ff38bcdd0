#include "solver/results/recovery/local_error.h"

#include "mesh/measure.h"
#include "mesh/notch.h"
#include "solver/fem/element_stress.h"
#include "solver/results/recovery/imbalance.h"
#include "solver/results/recovery/steps.h"

// How much the recovered stress may miss by, for each unit by which the elements around it scatter.
// With quadratic elements it is an order more accurate than they are, so the factor falls with the
// relative scatter. These values cover the peaks of fillets, grooves and holes; see
// docs/verification.md.
static const double COVERAGE_OF_QUADRATIC = 0.7, COVERAGE_OF_HEX8 = 1.5, MOST_COVERAGE = 5;

// At the surface a linear element shows the stress of half its depth further in, and averaging
// hides half of the imbalance that this leaves.
static const double COVERAGE_OF_LINEAR_IMBALANCE = 4, COVERAGE_OF_IMBALANCE = 1.4;

// Linear wedges and pyramids lock in bending. Their stress is then mostly a false shear, which
// scatters, and the true one is higher by up to their slenderness.
static double least_coverage(const fs_mesh *mesh, fs_index element, double relative_scatter)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    if (fs_is_quadratic(type))
        return COVERAGE_OF_QUADRATIC;
    if (type->linear == FS_HEX8_INCOMPATIBLE)
        return COVERAGE_OF_HEX8;
    if (fs_is_tetrahedron(type))
        return MOST_COVERAGE;
    const fs_index *nodes = fs_element_nodes(mesh, element);
    double longest = 0;
    for (int a = 1; a < type->corner_count; a++)
        longest = fmax(
            longest, fs_length(fs_subtract(mesh->positions[nodes[a]], mesh->positions[nodes[0]])));
    const double slenderness = sqrt(pow(longest, 3) / fs_corner_volume(mesh, element)) / 4;
    return MOST_COVERAGE * fmax(slenderness * pow(fmin(relative_scatter, 1), 2), 1);
}

static double coverage(fs_element_error mean, double von_mises)
{
    const double growth = von_mises > 0 ? 6 * mean.scatter / von_mises : INFINITY;
    return fmax(fmin(mean.least_coverage + growth, MOST_COVERAGE), mean.least_coverage);
}

// At the faces, where it is largest.
static double imbalance_of(const fs_model *model, const fs_results *results, fs_index element,
                           const fs_stress own[], double unit)
{
    fs_imbalance found[FS_MAX_SIDES];
    const int count =
        fs_find_imbalances(model, element, FS_STRESS_COMPONENTS, (const double *)own,
                           (const double *)results->stresses,
                           fs_element_points(model->mesh, &results->points, element), found);
    const double factor = fs_is_quadratic(fs_element_type_of(model->mesh, element))
                              ? COVERAGE_OF_IMBALANCE
                              : COVERAGE_OF_LINEAR_IMBALANCE;
    double squares = 0;
    for (int i = 0; i < count; i++) {
        const fs_stress linear = fs_stress_of_traction(found[i].linear, found[i].normal),
                        quadratic = fs_stress_of_traction(found[i].quadratic, found[i].normal);
        squares += pow(factor * sqrt(fs_squared_von_mises(&linear, 1 / unit)) +
                           sqrt(fs_squared_von_mises(&quadratic, 1 / unit)),
                       2);
    }
    return unit * sqrt(squares);
}

// An element that nearly folds gives about its mean stress. What that drops may be noise, so no
// more counts as error than the recovered stress changes across the element.
static double lost_by_flattening(const fs_results *results, const fs_index points[], int count,
                                 double flattened, double unit)
{
    double squared = 0;
    for (int a = 0; flattened > 0 && a < count; a++)
        for (int b = 0; b < a; b++) {
            fs_stress change = results->stresses[points[a]];
            fs_stress_accumulate(&change, -1, &results->stresses[points[b]]);
            squared = fmax(squared, fs_squared_von_mises(&change, 1 / unit));
        }
    return fmin(flattened, unit * sqrt(squared));
}

static fs_element_error error_of(const fs_step *step, const fs_results *results, fs_index element)
{
    const fs_mesh *mesh = step->model->mesh;
    const fs_index *points = fs_element_points(mesh, &results->points, element);
    const double unit = results->max_von_mises.value; // so that squares stay in range
    if (!(unit > 0))
        return (fs_element_error){.reliability = 1};
    if (fs_is_removed(step, element))
        return (fs_element_error){.reliability = DBL_EPSILON};
    fs_element_stress stress;
    fs_element_stress_of(step, results->equilibrium->displacements, element, &stress);
    const double imbalance = imbalance_of(step->model, results, element, stress.at_nodes, unit);
    const int count = fs_element_node_count(mesh, element);
    double squares = 0, own_squares = 0;
    for (int a = 0; a < count; a++) {
        own_squares += fs_squared_von_mises(&stress.at_nodes[a], 1 / unit);
        fs_stress_accumulate(&stress.at_nodes[a], -1, &results->stresses[points[a]]);
        squares += fs_squared_von_mises(&stress.at_nodes[a], 1 / unit);
    }
    const double lost = lost_by_flattening(results, points, count, stress.flattened, unit);
    return (fs_element_error){
        unit * sqrt(squares / count), stress.reliability, lost, .imbalance = imbalance,
        .least_coverage = least_coverage(mesh, element, sqrt(squares / own_squares))};
}

void fs_find_element_errors(const fs_step *step, const fs_results *results,
                            const double added_errors[], fs_element_error of_elements[])
{
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index element = 0; element < step->model->mesh->element_count; element++) {
        of_elements[element] = error_of(step, results, element);
        of_elements[element].added += added_errors ? added_errors[element] : 0;
    }
}

// Weighted by reliability.
static fs_element_error mean_around(const fs_step *step, const fs_results *results,
                                    const fs_element_error of_elements[], fs_index point)
{
    const fs_mesh *mesh = step->model->mesh;
    const fs_lists *around = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, fs_point_node(mesh, &results->points, point));
    fs_element_error sum = {0};
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_index element = around->items[k];
        if (fs_place_in_element(mesh, fs_element_points(mesh, &results->points, element), point) <
            0)
            continue;
        const fs_element_error own =
            of_elements ? of_elements[element] : error_of(step, results, element);
        sum.scatter += own.reliability * own.scatter;
        sum.added += own.reliability * own.added;
        sum.reliability += own.reliability;
        sum.imbalance += own.reliability * own.imbalance;
        sum.least_coverage = fmax(sum.least_coverage, own.least_coverage);
    }
    return (fs_element_error){sum.scatter / sum.reliability, 1, sum.added / sum.reliability,
                              sum.imbalance / sum.reliability, sum.least_coverage};
}

// To elements much larger than its radius r, a notch is a sharp corner, where stress grows as
// size^-0.45. They would see its peak at a size of about 2 r. Stress along the notch is not raised.
static double hidden_by_coarse_notch(const fs_mesh *mesh, const fs_results *results, fs_index point)
{
    const fs_index node = fs_point_node(mesh, &results->points, point),
                   corner = fs_node_corner(mesh, node);
    const fs_notch notch = fs_notch_at(mesh, node);
    if (notch.curvature == 0)
        return 0;
    const fs_lists *around = &mesh->corner_elements;
    double size = 0; // the mean, across the notch
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_index *nodes = fs_element_nodes(mesh, around->items[k]);
        double furthest = 0;
        for (int a = 0; a < fs_element_type_of(mesh, around->items[k])->corner_count; a++)
            furthest = fmax(furthest,
                            fs_length(fs_cross(notch.axis, fs_subtract(mesh->positions[nodes[a]],
                                                                       mesh->positions[corner]))));
        size += furthest / (around->start[corner + 1] - around->start[corner]);
    }
    const fs_stress across = fs_stress_across(&results->stresses[point], notch.axis);
    return fmin(fs_stress_invariants_of(&across).von_mises, results->von_mises[point]) *
           (pow(size * notch.curvature / 2, 0.45) - 1);
}

double fs_point_stress_error(const fs_step *step, const fs_results *results,
                             const fs_element_error of_elements[], fs_index point)
{
    const fs_element_error mean = mean_around(step, results, of_elements, point);
    return fmax(coverage(mean, results->von_mises[point]) * mean.scatter + mean.imbalance,
                hidden_by_coarse_notch(step->model->mesh, results, point)) +
           mean.added;
}
