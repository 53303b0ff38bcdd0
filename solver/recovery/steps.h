// The steps of fs_recover_results, in their order. Each fills its part of the results.
#pragma once

#include "solver/results.h"

// Sums run over chunks of this many terms, so that they do not depend on the number of threads.
enum { FS_SUM_CHUNK = 1024 };

static inline fs_index fs_chunk_count(fs_index term_count)
{
    return (term_count + FS_SUM_CHUNK - 1) / FS_SUM_CHUNK;
}

static inline fs_index fs_point_node(const fs_mesh *mesh, const fs_stress_points *points,
                                     fs_index point)
{
    return point < mesh->node_count ? point : points->extra_nodes[point - mesh->node_count];
}

static inline const fs_index *fs_element_points(const fs_mesh *mesh, const fs_stress_points *points,
                                                fs_index element)
{
    return points->element_points + (size_t)element * (size_t)mesh->nodes_per_element;
}

// A corner whose elements include all those at the node.
static inline fs_index fs_node_corner(const fs_mesh *mesh, fs_index node)
{
    return node < mesh->corner_count ? node : mesh->edge_ends[node - mesh->corner_count][0];
}

// The place of an index among an element's nodes or points, or -1.
static inline int fs_place_in_element(const fs_mesh *mesh, const fs_index indices[], fs_index index)
{
    for (int a = 0; a < mesh->nodes_per_element; a++)
        if (indices[a] == index)
            return a;
    return -1;
}

fs_status fs_find_stress_points(fs_pool *pool, const fs_model *model, fs_stress_points *points,
                                fs_error *error);
fs_status fs_recover_stresses(fs_pool *pool, const fs_model *model, fs_results *results,
                              fs_error *error);
void fs_find_peaks(const fs_model *model, fs_results *results);
fs_status fs_estimate_mesh_error(fs_pool *pool, const fs_model *model, fs_results *results,
                                 fs_error *error);
fs_status fs_sum_resultants(fs_pool *pool, const fs_model *model, fs_results *results,
                            fs_error *error);
fs_status fs_evaluate_probes(fs_pool *pool, const fs_model *model, fs_results *results,
                             fs_error *error);
