// The recovered stress at a point is the mean of its elements' stresses there, weighted by their
// reliability: on a well-shaped mesh, the plain mean.
#include "solver/fem/element_stress.h"
#include "solver/results/recovery/corner_ranges.h"
#include "solver/results/recovery/steps.h"

typedef struct {
    const fs_model *model;
    fs_results *results;
    double *weights;
} averaging;

static void add_element(const void *context, fs_index element, fs_corner_range owned)
{
    const averaging *sums = context;
    const fs_mesh *mesh = sums->model->mesh;
    fs_results *results = sums->results;
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_index *points = fs_element_points(mesh, &results->points, element);
    fs_element_stress stress;
    fs_element_stress_of(sums->model, results->equilibrium->displacements, element, &stress);
    for (int a = 0; a < mesh->nodes_per_element; a++) {
        if (!fs_owns_corner(owned, fs_node_corner(mesh, nodes[a])))
            continue;
        fs_stress_accumulate(&results->stresses[points[a]], stress.reliability,
                             &stress.at_nodes[a]);
        sums->weights[points[a]] += stress.reliability;
    }
}

// A mid-edge point with no sound element of its own, as on a sliver in the surface, leans on the
// ends of its edge for the weight that it lacks.
static void lean_on_edge_ends(const fs_mesh *mesh, fs_index point, double weight,
                              fs_results *results)
{
    const fs_lists *around = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, fs_point_node(mesh, &results->points, point));
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_index *points = fs_element_points(mesh, &results->points, around->items[k]);
        const int edge = fs_place_in_element(mesh, points, point) - 4;
        if (edge < 0)
            continue;
        fs_stress *stresses = results->stresses;
        const fs_stress of_ends =
            fs_stress_between(&stresses[points[FS_EDGE_CORNERS[edge][0]]],
                              &stresses[points[FS_EDGE_CORNERS[edge][1]]], 0.5);
        stresses[point] = fs_stress_between(&of_ends, &stresses[point], weight);
        return;
    }
}

fs_status fs_recover_stresses(fs_pool *pool, const fs_model *model, fs_results *results,
                              fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    const fs_index point_count = results->points.count;
    double *weights = FS_NEW(&scratch, double, point_count);
    results->stresses = FS_NEW(pool, fs_stress, point_count);
    results->von_mises = FS_NEW(pool, double, point_count);
    results->principal_stresses = FS_NEW(pool, fs_vector3, point_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);

    FS_TRY(fs_visit_by_corners(mesh, add_element, &(averaging){model, results, weights}, error));
#pragma omp parallel for
    for (fs_index point = 0; point < point_count; point++)
        for (int i = 0; i < FS_STRESS_COMPONENTS; i++)
            results->stresses[point].values[i] /= weights[point];
#pragma omp parallel for
    for (fs_index point = 0; point < point_count; point++) {
        if (weights[point] < 1 &&
            fs_point_node(mesh, &results->points, point) >= mesh->corner_count)
            lean_on_edge_ends(mesh, point, weights[point], results);
        const fs_stress_invariants invariants = fs_stress_invariants_of(&results->stresses[point]);
        results->von_mises[point] = invariants.von_mises;
        results->principal_stresses[point] = invariants.principal;
    }
    return FS_OK;
}
