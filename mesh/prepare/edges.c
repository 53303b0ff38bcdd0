// Numbers the mid-edge nodes. Edges follow their higher corner, and so share the corners' order in
// space.
#include "mesh/prepare/star.h"
#include "mesh/prepare/steps.h"

// Counts the edges from a corner to lower ones. Where an element's mid-edge node will be, leaves
// twice the edge's rank among them, plus one in the first element that has the edge.
static fs_index rank_edges(fs_mesh *mesh, const fs_renumbering *renumbering, fs_star_table table,
                           fs_index corner)
{
    const fs_lists *stars = &mesh->corner_elements;
    fs_index count = 0;
    for (fs_index k = stars->start[corner], end = stars->start[corner + 1]; k < end; k++) {
        const fs_index element = stars->items[k];
        const fs_element_type *type = fs_element_type_of(mesh, element);
        if (!fs_is_quadratic(type))
            continue;
        const fs_index *corners =
            renumbering->corners.items + fs_list_start(&renumbering->corners, element);
        fs_index *middles =
            mesh->element_nodes + (size_t)element * mesh->nodes_per_element + type->corner_count;
        const fs_corner_view view = fs_view_from_corner(corners, type->corner_count, corner);
        for (unsigned lower = view.lower & type->adjacent[view.own]; lower; lower &= lower - 1) {
            const int b = __builtin_ctz(lower);
            fs_index *rank = fs_star_value(table, corner, (uint64_t)corners[b]);
            const bool is_first = *rank < 0;
            count += is_first;
            *rank += is_first * count;
            middles[fs_edge_between(type, view.own, b)] = 2 * *rank + is_first;
        }
    }
    return count;
}

static void fill_in_nodes(fs_mesh *mesh, const fs_index corners[], const fs_index *first_edges,
                          fs_index element)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const int corner_count = type->corner_count, node_count = type->node_count;
    fs_index *nodes = mesh->element_nodes + (size_t)element * mesh->nodes_per_element;
    for (int k = node_count; k < mesh->nodes_per_element; k++)
        nodes[k] = -1;
    for (int k = 0; k < corner_count; k++)
        nodes[k] = corners[k];
    for (int k = corner_count; k < node_count; k++) {
        const int *local = type->edges[k - corner_count];
        const fs_index a = corners[local[0]], b = corners[local[1]];
        const fs_index edge = first_edges[FS_MAX(a, b)] + (nodes[k] >> 1);
        fs_index ignored[2];
        fs_index *ends = nodes[k] & 1 ? mesh->edge_ends[edge] : ignored;
        ends[0] = FS_MIN(a, b);
        ends[1] = FS_MAX(a, b);
        nodes[k] = mesh->corner_count + edge;
    }
}

fs_status fs_number_edges(fs_mesh *mesh, const fs_renumbering *renumbering, fs_error *error)
{
    fs_star_table tables;
    FS_TRY(fs_star_tables_create(renumbering->scratch, mesh, &tables, error));
    fs_index *first_edges = FS_NEW(renumbering->scratch, fs_index, mesh->corner_count + 1);
    mesh->element_nodes =
        FS_NEW(&mesh->pool, fs_index, (size_t)mesh->element_count * mesh->nodes_per_element);
    FS_CHECK_MEMORY(renumbering->scratch, error);
    FS_CHECK_MEMORY(&mesh->pool, error);

    const bool is_linear = mesh->block_count == 1 && !fs_is_quadratic(mesh->blocks[0].type);
#pragma omp parallel for
    for (fs_index corner = 0; corner < (is_linear ? 0 : mesh->corner_count); corner++)
        first_edges[corner + 1] =
            rank_edges(mesh, renumbering, fs_star_table_of_thread(tables), corner);
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        first_edges[corner + 1] += first_edges[corner];
    mesh->node_count = mesh->corner_count + first_edges[mesh->corner_count];
    mesh->edge_ends = FS_NEW(&mesh->pool, fs_index[2], first_edges[mesh->corner_count]);
    FS_CHECK_MEMORY(&mesh->pool, error);

#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        fill_in_nodes(mesh,
                      renumbering->corners.items + fs_list_start(&renumbering->corners, element),
                      first_edges, element);
    return FS_OK;
}
