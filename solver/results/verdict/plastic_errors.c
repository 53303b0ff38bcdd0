// A mesh is too stiff, as if it bore less load than it does. Close to collapse, that small share of
// the load makes a large share of the strain, and the load path tells how large.
#include "solver/results/verdict/plastic_errors.h"

#include "mesh/measure.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/recovery/yielding.h"
#include "solver/results/verdict/excess_stiffness.h"

static const double COVERAGE_OF_SCATTER = 3;

// Neuber's rule gives a notch twice the plastic strain that the excess stress alone would.
static const double NEUBER_FACTOR = 2;

// The path of an unloading case does not show how sensitive its plastic strain was.
static const double LEAST_STRAIN_SENSITIVITY = 3, MOST_SENSITIVITY = 100;

static const double COVERAGE_OF_MECHANISM = 0.5;

static double sensitivity_of(const fs_load_path *path, bool of_strain)
{
    if (!path || path->increment_count < 2)
        return 1;
    const fs_increment *last = &path->increments[path->increment_count - 1], *before = last - 1;
    const double value = of_strain ? last->max_plastic_strain : last->max_displacement,
                 growth =
                     value - (of_strain ? before->max_plastic_strain : before->max_displacement);
    if (!(growth > 0))
        return 1;
    return fmin(
        fmax(growth / value * fabs(last->load_factor / (last->load_factor - before->load_factor)),
             1),
        MOST_SENSITIVITY);
}

double fs_displacement_sensitivity(const fs_load_path *path)
{
    return sensitivity_of(path, false);
}

double fs_shared_plastic_strain_error(const fs_results *results)
{
    return fs_response_error(results->mesh_error) *
           fmax(sensitivity_of(results->equilibrium->path, true), LEAST_STRAIN_SENSITIVITY);
}

// Over an element's nodes.
typedef struct {
    double own, scatter; // the mean squares of its plastic strain, and of that less the recovered
} strain_squares;

static strain_squares squares_of(const fs_step *step, const fs_results *results, fs_index element)
{
    const fs_mesh *mesh = step->model->mesh;
    const fs_index *points = fs_element_points(mesh, &results->points, element);
    const int count = fs_element_node_count(mesh, element);
    double own[FS_MAX_NODES_PER_ELEMENT];
    fs_element_plastic_strain(step, element, own);
    strain_squares mean = {0};
    for (int a = 0; a < count; a++) {
        mean.own += own[a] * own[a] / count;
        mean.scatter += pow(own[a] - results->plastic_strains[points[a]], 2) / count;
    }
    return mean;
}

static fs_element_sample sample_scatter(const fs_step *step, const void *results, fs_index element,
                                        fs_element_room *room)
{
    const double scatter = sqrt(squares_of(step, results, element).scatter);
    for (int a = 0; a < fs_element_node_count(step->model->mesh, element); a++)
        room->scalar[a] = scatter;
    return (fs_element_sample){room->scalar, 1};
}

fs_status fs_find_plastic_strain_errors(const fs_step *step, const fs_results *results,
                                        const double stress_errors[], double errors[],
                                        fs_error *error)
{
    const fs_model *model = step->model;
    FS_TRY(fs_average_at_points((fs_element_field){step, results, 1, sample_scatter},
                                &results->points, NULL, errors, error));
    const double relative = fs_shared_plastic_strain_error(results);
#pragma omp parallel for
    for (fs_index point = 0; point < results->points.count; point++) {
        const double strain = results->plastic_strains[point],
                     excess = results->von_mises[point] + stress_errors[point] -
                              fs_strength_at(model, results, point, strain);
        errors[point] =
            COVERAGE_OF_SCATTER * errors[point] + relative * strain +
            NEUBER_FACTOR *
                fs_plastic_strain_of(&model->materials[fs_point_material(&results->points, point)],
                                     fmax(excess, 0));
    }
    return FS_OK;
}

// The stress in a flowing part is smooth however coarse the mesh, so the mechanism must be judged
// by its strain too.
double fs_collapse_error(const fs_step *step, const fs_results *results, double terms[])
{
    const fs_mesh *mesh = step->model->mesh;
    double size = 0, scatter = 0;
    for (fs_index element = 0; results->plastic_strains && element < mesh->element_count;
         element++) {
        if (!fs_has_yielded(step, element))
            continue;
        const strain_squares mean = squares_of(step, results, element);
        const double volume = fs_corner_volume(mesh, element);
        size += volume * sqrt(mean.own);
        scatter += volume * sqrt(mean.scatter);
        if (terms)
            terms[element] = volume * sqrt(mean.scatter);
    }
    const double of_stress = fs_response_error(results->mesh_error),
                 weight = size > 0 ? COVERAGE_OF_MECHANISM / size : 0,
                 excess = of_stress + weight * scatter;
    for (fs_index element = 0; terms && element < mesh->element_count; element++)
        terms[element] =
            weight * terms[element] +
            (of_stress > 0
                 ? of_stress * pow(results->element_errors[element] / results->mesh_error, 2)
                 : 0);
    return excess / (1 + excess);
}
