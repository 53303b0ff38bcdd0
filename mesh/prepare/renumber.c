// Numbers the corners, and moves the values of nodes and elements to their new places.
#include "mesh/label.h"
#include "mesh/prepare/steps.h"
#include "mesh/refine/ancestry.h"

#include <inttypes.h>

// The minimum does not depend on which thread comes first.
static void lower_atomically(_Atomic fs_index *minimum, fs_index value)
{
    fs_index seen = atomic_load_explicit(minimum, memory_order_relaxed);
    while (value < seen && !atomic_compare_exchange_weak(minimum, &seen, value))
        continue;
}

void fs_find_first_uses(const fs_mesh *mesh, const fs_index *order, fs_index *first_uses)
{
#pragma omp parallel for
    for (fs_index node = 0; node < mesh->node_count; node++)
        first_uses[node] = mesh->element_count;
#pragma omp parallel for
    for (fs_index i = 0; i < mesh->element_count; i++)
        for (int a = fs_element_type_of(mesh, order[i])->corner_count; a-- > 0;)
            lower_atomically((_Atomic fs_index *)&first_uses[fs_element_nodes(mesh, order[i])[a]],
                             i);
}

static fs_status allocate_corners(fs_pool *pool, const fs_mesh *mesh, fs_lists *corners,
                                  fs_error *error)
{
    *corners = (fs_lists){mesh->element_count, .length = fs_type(mesh->element_type)->corner_count};
    if (!mesh->element_types) {
        corners->items = FS_NEW(pool, fs_index, (size_t)corners->count * corners->length);
        FS_CHECK_MEMORY(pool, error);
        return FS_OK;
    }
    corners->start = FS_NEW(pool, fs_index, corners->count + 1);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index element = 0; element < corners->count; element++)
        corners->start[element + 1] = fs_element_type_of(mesh, element)->corner_count;
    return fs_lists_allocate_items(pool, corners, error);
}

fs_status fs_number_corners(fs_mesh *mesh, fs_renumbering *renumbering, fs_error *error)
{
    const fs_mesh *input = renumbering->input;
    const fs_index *order = renumbering->element_order;
    fs_lists *corners = &renumbering->corners;
    fs_index *numbers = FS_NEW(renumbering->scratch, fs_index, input->node_count);
    FS_TRY(allocate_corners(renumbering->scratch, mesh, corners, error));

    // Sorted by first use, the corners come before all other nodes.
    fs_lists by_first_use;
    fs_find_first_uses(input, order, numbers);
    FS_TRY(fs_lists_transpose(renumbering->scratch,
                              &(fs_lists){input->node_count, .items = numbers, .length = 1},
                              mesh->element_count + 1, &by_first_use, NULL, error));
    mesh->node_count = mesh->corner_count = by_first_use.start[mesh->element_count];
#pragma omp parallel for
    for (fs_index node = 0; node < input->node_count; node++)
        numbers[by_first_use.items[node]] = node < mesh->corner_count ? node : -1;
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_index *given = fs_element_nodes(input, order[element]);
        fs_index *row = corners->items + fs_list_start(corners, element);
        for (int a = fs_element_type_of(mesh, element)->corner_count; a-- > 0;)
            row[a] = numbers[given[a]];
    }

    renumbering->node_numbers = numbers;
    renumbering->node_origins = by_first_use.items;
    return fs_lists_transpose(&mesh->pool, corners, mesh->corner_count, &mesh->corner_elements,
                              NULL, error);
}

// An added node takes its id from its edge's number, after all the file's ids.
static fs_status place_mid_edge_nodes(fs_mesh *mesh, const fs_renumbering *renumbering,
                                      fs_error *error)
{
    const fs_mesh *input = renumbering->input;
    const fs_index edge_count = mesh->node_count - mesh->corner_count;
    const bool has_ids_left = mesh->largest_node_id <= INT64_MAX - edge_count;
    bool has_added = false;
#pragma omp parallel for reduction(| : has_added)
    for (fs_index edge = 0; edge < edge_count; edge++) {
        const fs_index *ends = mesh->edge_ends[edge], node = mesh->corner_count + edge;
        const fs_index origin =
            renumbering->edge_origins ? renumbering->edge_origins[edge] - 1 : -1;
        has_added |= origin < 0;
        if (origin >= 0) {
            mesh->positions[node] = input->positions[origin];
            mesh->node_ids[node] = input->node_ids[origin];
        } else if (has_ids_left) {
            mesh->positions[node] =
                fs_scale(0.5, fs_add(mesh->positions[ends[0]], mesh->positions[ends[1]]));
            mesh->node_ids[node] = mesh->largest_node_id + edge + 1;
        }
    }
    if (has_added && !has_ids_left)
        return FS_REJECT(error, fs_mesh_location(mesh),
                         "node id %" PRId64 " leaves no ids for the mid-edge nodes\n"
                         "Renumber the nodes from 1.",
                         mesh->largest_node_id);
    mesh->has_added_nodes = has_added;
    mesh->largest_node_id += has_added ? edge_count : 0;
    return FS_OK;
}

fs_status fs_carry_over_values(fs_mesh *mesh, const fs_renumbering *renumbering, fs_error *error)
{
    const fs_mesh *input = renumbering->input;
    mesh->positions = FS_NEW(&mesh->pool, fs_vector3, mesh->node_count);
    mesh->node_ids = FS_NEW(&mesh->pool, int64_t, mesh->node_count);
    mesh->element_ids = FS_NEW(&mesh->pool, int64_t, mesh->element_count);
    if (input->material_numbers)
        mesh->material_numbers = FS_NEW(&mesh->pool, int32_t, mesh->element_count);
    if (input->cad_sites) {
        mesh->cad_sites = FS_NEW(&mesh->pool, int32_t, mesh->corner_count);
        mesh->cad_verdict = FS_NEW(&mesh->pool, fs_cad_verdict, 1);
    }
    if (input->first) {
        mesh->first_places = FS_NEW(&mesh->pool, fs_first_place, mesh->corner_count);
        mesh->first_elements = FS_NEW(&mesh->pool, fs_index, mesh->element_count);
    }
    FS_CHECK_MEMORY(&mesh->pool, error);

#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_index origin = renumbering->element_order[element];
        mesh->element_ids[element] = input->element_ids[origin];
        if (input->material_numbers)
            mesh->material_numbers[element] = input->material_numbers[origin];
        if (input->first)
            mesh->first_elements[element] = input->first_elements[origin];
    }
#pragma omp parallel for
    for (fs_index node = 0; node < mesh->corner_count; node++) {
        mesh->positions[node] = input->positions[renumbering->node_origins[node]];
        mesh->node_ids[node] = input->node_ids[renumbering->node_origins[node]];
        if (input->cad_sites)
            mesh->cad_sites[node] = input->cad_sites[renumbering->node_origins[node]];
        if (input->first)
            mesh->first_places[node] = input->first_places[renumbering->node_origins[node]];
    }
    return place_mid_edge_nodes(mesh, renumbering, error);
}
