#include "mesh/refine/sizes.h"

static fs_status measure_edges(fs_pool *pool, const fs_mesh *mesh, const fs_vector3 stretches[],
                               double **lengths, fs_error *error)
{
    const fs_index count = mesh->node_count - mesh->corner_count;
    double *found = *lengths = FS_NEW(pool, double, count);
    FS_CHECK_MEMORY(pool, error);
#pragma omp parallel for
    for (fs_index edge = 0; edge < count; edge++) {
        const fs_index a = mesh->edge_ends[edge][0], b = mesh->edge_ends[edge][1];
        const fs_vector3 chord = fs_subtract(mesh->positions[a], mesh->positions[b]);
        found[edge] = stretches ? sqrt(fs_stretched_square(chord, stretches[a], stretches[b]))
                                : fs_length(chord);
    }
    return FS_OK;
}

// Of the longest edges if the factor is positive, and else of the shortest; times its size.
static fs_status find_means(const fs_mesh *mesh, const fs_vector3 stretches[], double factor,
                            double sizes[], fs_error *error)
{
    FS_SCRATCH(scratch);
    double *extremes = FS_NEW(&scratch, double, mesh->element_count), *lengths;
    FS_TRY(measure_edges(&scratch, mesh, stretches, &lengths, error));
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++) {
        double extreme = -INFINITY;
        for (int a = 4; a < mesh->nodes_per_element; a++)
            extreme = FS_MAX(
                extreme, factor * lengths[fs_element_nodes(mesh, element)[a] - mesh->corner_count]);
        extremes[element] = fabs(extreme);
    }
    const fs_lists *around = &mesh->corner_elements;
#pragma omp parallel for
    for (fs_index corner = 0; corner < mesh->corner_count; corner++) {
        double sum = 0;
        for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++)
            sum += extremes[around->items[k]];
        sizes[corner] = sum / (around->start[corner + 1] - around->start[corner]);
    }
    return FS_OK;
}

fs_status fs_find_present_sizes(const fs_mesh *mesh, const fs_vector3 stretches[], double sizes[],
                                fs_error *error)
{
    return find_means(mesh, stretches, 1, sizes, error);
}

fs_status fs_find_present_widths(const fs_mesh *mesh, double widths[], fs_error *error)
{
    return find_means(mesh, NULL, -1.5, widths, error);
}

// Bellman and Ford's sweeps, forwards and backwards in turn. Edges are ordered in space, so few are
// needed.
fs_status fs_grade_sizes(const fs_mesh *mesh, const fs_vector3 stretches[], double slope,
                         double sizes[], fs_error *error)
{
    FS_SCRATCH(scratch);
    double *lengths;
    FS_TRY(measure_edges(&scratch, mesh, stretches, &lengths, error));
    const fs_index count = mesh->node_count - mesh->corner_count;
    for (bool has_changed = true, is_forward = true; has_changed; is_forward = !is_forward) {
        has_changed = false;
        for (fs_index k = 0; k < count; k++) {
            const fs_index edge = is_forward ? k : count - 1 - k, *ends = mesh->edge_ends[edge];
            const int larger = sizes[ends[1]] > sizes[ends[0]];
            const double most = sizes[ends[1 - larger]] + slope * lengths[edge];
            if (sizes[ends[larger]] > 1.01 * most) {
                sizes[ends[larger]] = most;
                has_changed = true;
            }
        }
    }
    return FS_OK;
}
