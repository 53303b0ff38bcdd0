// The recovered stress at a point is the mean of its elements' stresses there, weighted by their
// reliability: on a well-shaped mesh, the plain mean.
#include "solver/recovery/element_stress.h"
#include "solver/recovery/steps.h"

#include <omp.h>

// A thread owns a range of corners, and the points that fs_node_corner leads into it. It visits all
// their elements in ascending order, so each sum is the same for any number of threads. Elements on
// a range's border are evaluated twice, which is cheaper than storing every element's stress.
typedef struct {
    fs_index first, end;
} corner_range;

static void add_element(const fs_model *model, fs_index element, corner_range owned,
                        fs_results *results, double weights[])
{
    const fs_mesh *mesh = model->mesh;
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_index *points = fs_element_points(mesh, &results->points, element);
    fs_element_stress stress;
    fs_element_stress_of(model, results->equilibrium->displacements, element, &stress);
    for (int a = 0; a < mesh->nodes_per_element; a++) {
        const fs_index corner = fs_node_corner(mesh, nodes[a]);
        if (corner < owned.first || corner >= owned.end)
            continue;
        fs_stress_accumulate(&results->stresses[points[a]], stress.reliability,
                             &stress.at_nodes[a]);
        weights[points[a]] += stress.reliability;
    }
}

// `visit` is zeroed, with a bit for each element.
static void add_elements(const fs_model *model, corner_range owned, uint64_t visit[],
                         fs_results *results, double weights[])
{
    const fs_lists *around = &model->mesh->corner_elements;
    for (fs_index k = around->start[owned.first]; k < around->start[owned.end]; k++)
        visit[around->items[k] / 64] |= (uint64_t)1 << around->items[k] % 64;
    for (fs_index word = 0; word <= model->mesh->element_count / 64; word++)
        for (uint64_t bits = visit[word]; bits; bits &= bits - 1)
            add_element(model, 64 * word + __builtin_ctzll(bits), owned, results, weights);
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
    const int64_t range_count = omp_get_max_threads(), word_count = mesh->element_count / 64 + 1;
    uint64_t *visit = FS_NEW(&scratch, uint64_t, range_count * word_count);
    double *weights = FS_NEW(&scratch, double, point_count);
    results->stresses = FS_NEW(pool, fs_stress, point_count);
    results->von_mises = FS_NEW(pool, double, point_count);
    results->principal_stresses = FS_NEW(pool, fs_vector3, point_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);

#pragma omp parallel for
    for (int64_t range = 0; range < range_count; range++) {
        const corner_range owned = {(fs_index)(mesh->corner_count * range / range_count),
                                    (fs_index)(mesh->corner_count * (range + 1) / range_count)};
        add_elements(model, owned, visit + range * word_count, results, weights);
    }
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
