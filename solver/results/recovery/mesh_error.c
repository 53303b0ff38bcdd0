// Zienkiewicz and Zhu's estimate: the recovered stress stands in for the exact one, and the error
// is its distance from the elements' stress in the energy norm, |s|^2 = integral of s : C^-1 : s.
#include "solver/fem/element_stress.h"
#include "solver/results/recovery/energy_norm.h"
#include "solver/results/recovery/steps.h"

#include <float.h>

// A mean strain below this share of (largest displacement / size) is what rounding leaves of a
// rigid motion. A beam 1000 times longer than thick bends with 1e-3.
static const double RIGID_STRAIN = 1e-8, LARGEST_NOISE = 1e-4;

// The mean square of a quadratic field, exactly: v' M v, with the 10-node element's mass matrix. In
// units of 1/420 its entries are 6 and 1 among corners; 32, 16 and 8 for the same, adjacent and
// opposite edges; -4 and -6 for a corner with an adjacent and a distant edge.
static double quadratic_mean_square(const fs_stress values[FS_MAX_ELEMENT_NODES])
{
    static const int OPPOSITE_EDGE[6] = {5, 3, 4, 1, 2, 0};
    double total = 0;
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++) {
        double corners = 0, edges = 0, sum = 0;
#pragma GCC unroll 4
        for (int a = 0; a < 4; a++) {
            corners += values[a].values[i];
            sum += 5 * values[a].values[i] * values[a].values[i];
        }
#pragma GCC unroll 6
        for (int edge = 0; edge < 6; edge++) {
            const double middle = values[4 + edge].values[i];
            edges += middle;
            sum += 4 * middle *
                   (4 * middle - 2 * values[4 + OPPOSITE_EDGE[edge]].values[i] +
                    values[FS_EDGE_CORNERS[edge][0]].values[i] +
                    values[FS_EDGE_CORNERS[edge][1]].values[i]);
        }
        total += sum + corners * corners - 12 * corners * edges + 16 * edges * edges;
    }
    return total / 420;
}

// Integrals of squares, with stress in units of the largest so that they neither overflow nor
// vanish.
typedef struct {
    double error, solution; // in the energy norm
    double strain, volume;
} squared_norms;

static squared_norms element_norms(const fs_model *model, const fs_results *results,
                                   fs_index element, double stress_unit)
{
    const fs_mesh *mesh = model->mesh;
    const fs_material *material = &model->materials[model->element_materials[element]];
    const fs_compliance_roots roots = fs_compliance_roots_of(material, stress_unit);
    const fs_index *points = fs_element_points(mesh, &results->points, element);
    fs_element_stress stress;
    fs_element_stress_of(model, results->equilibrium->displacements, element, &stress);

    fs_stress own[4], excess[FS_MAX_ELEMENT_NODES];
    for (int a = 0; a < 4; a++)
        own[a] = fs_energy_coordinates(&stress.at_nodes[a], roots);
    for (int a = 0; a < mesh->nodes_per_element; a++) {
        fs_stress_accumulate(&stress.at_nodes[a], -1, &results->stresses[points[a]]);
        excess[a] = fs_energy_coordinates(&stress.at_nodes[a], roots);
    }
    const double error = mesh->nodes_per_element == 4 ? fs_linear_mean_square(excess)
                                                      : quadratic_mean_square(excess);
    const double solution = stress.volume * fs_linear_mean_square(own);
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

fs_status fs_estimate_mesh_error(fs_pool *pool, const fs_model *model, fs_results *results,
                                 fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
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
            const squared_norms norms = element_norms(model, results, element, stress_unit);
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
        model->load_case.temperature_rises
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
