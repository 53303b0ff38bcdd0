// Zienkiewicz and Zhu's estimate: the recovered stress stands in for the exact one, and the error
// is its distance from the elements' stress in the energy norm, |s|^2 = integral of s : C^-1 : s.
#include "solver/fem/element_stress.h"
#include "solver/results/recovery/energy_norm.h"
#include "solver/results/recovery/imbalance.h"
#include "solver/results/recovery/mean_square.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/recovery/yielding.h"

#include <float.h>

// A mean strain below this share of (largest displacement / size) is what rounding leaves of a
// rigid motion. A beam 1000 times longer than thick bends with 1e-3.
static const double RIGID_STRAIN = 1e-8, LARGEST_NOISE = 1e-4;

// Integrals of squares, with stress in units of the largest so that they neither overflow nor
// vanish.
typedef struct {
    double error, solution; // in the energy norm
    double strain, volume;
} squared_norms;

static squared_norms element_norms(const fs_step *step, const fs_stress_store *store,
                                   const fs_results *results, fs_index element, double stress_unit)
{
    if (fs_is_removed(step, element))
        return (squared_norms){0};
    const fs_model *model = step->model;
    const fs_mesh *mesh = model->mesh;
    const fs_element_type *type = fs_element_type_of(mesh, element);
    fs_material_room room;
    const fs_material *material = fs_centre_material(model, element, &room);
    fs_compliance_roots roots = fs_compliance_roots_of(material, stress_unit);
    const fs_index *points = fs_element_points(mesh, &results->points, element);
    fs_element_stress stress;
    fs_recall_stress(store, element, &stress);

    fs_imbalance found[FS_MAX_SIDES];
    const int count =
        fs_find_imbalances(model, element, FS_STRESS_COMPONENTS, (const double *)stress.at_nodes,
                           (const double *)results->stresses, points, found);
    fs_stress own[FS_MAX_NODES_PER_ELEMENT], excess[FS_MAX_NODES_PER_ELEMENT];
    for (int a = 0; a < type->corner_count; a++)
        own[a] = fs_energy_coordinates(&stress.at_nodes[a], roots);
    // In flowing metal the mean stress ripples within each element, and does no work.
    if (fs_has_yielded(step, element))
        roots.pressure = 0;
    for (int a = 0; a < type->node_count; a++) {
        fs_stress_accumulate(&stress.at_nodes[a], -1, &results->stresses[points[a]]);
        excess[a] = fs_energy_coordinates(&stress.at_nodes[a], roots);
    }
    double error = fs_mean_square(type, excess);
    if (count > 0)
        error += fs_mean_square_of_imbalances(count, found, roots);
    const double solution = stress.volume * fs_mean_square(fs_type(type->linear), own);
    return (squared_norms){stress.volume * error, solution, solution / material->young,
                           stress.volume};
}

static void add_norms(squared_norms *sum, squared_norms term)
{
    *sum = (squared_norms){sum->error + term.error, sum->solution + term.solution,
                           sum->strain + term.strain, sum->volume + term.volume};
}

static double largest_stress(const fs_results *results)
{
    double largest = 0;
#pragma omp parallel for reduction(max : largest)
    for (fs_index point = 0; point < results->points.count; point++) {
        const fs_vector3 principal = results->principal_stresses[point];
        largest = FS_MAX(largest, FS_MAX(principal.x, -principal.z));
    }
    return largest;
}

fs_status fs_estimate_mesh_error(fs_pool *pool, const fs_step *step, const fs_stress_store *store,
                                 fs_results *results, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = step->model->mesh;
    const fs_index chunk_count = fs_chunk_count(mesh->element_count);
    squared_norms *chunks = FS_NEW(&scratch, squared_norms, chunk_count);
    double *errors = results->element_errors = FS_NEW(pool, double, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    const double stress_unit = largest_stress(results);
    if (stress_unit < DBL_MIN / DBL_EPSILON)
        return FS_OK;

#pragma omp parallel for schedule(dynamic)
    for (fs_index chunk = 0; chunk < chunk_count; chunk++) {
        const fs_index end = FS_MIN((chunk + 1) * FS_SUM_CHUNK, mesh->element_count);
        squared_norms sum = {0};
        for (fs_index element = chunk * FS_SUM_CHUNK; element < end; element++) {
            const squared_norms norms = element_norms(step, store, results, element, stress_unit);
            errors[element] = norms.error;
            add_norms(&sum, norms);
        }
        chunks[chunk] = sum;
    }
    squared_norms total = {0};
    for (fs_index chunk = 0; chunk < chunk_count; chunk++)
        add_norms(&total, chunks[chunk]);

    const double mean_strain = stress_unit * sqrt(total.strain / total.volume);
    // Of free expansion, the solver's error is left too.
    const double noise =
        step->load_case.temperature_rises
            ? fmin(fmax(10 * results->equilibrium->solver_error, RIGID_STRAIN), LARGEST_NOISE)
            : RIGID_STRAIN;
    const bool rigid = mean_strain * fs_length(fs_subtract(mesh->upper, mesh->lower)) <=
                       noise * results->max_displacement.value;
    // The error is orthogonal to the computed solution, so their squares add to the exact one's.
    const double relative = rigid ? 0 : 1 / (total.solution + total.error);
    results->mesh_error = sqrt(relative * total.error);
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        errors[element] = sqrt(relative * errors[element]);
    return FS_OK;
}
