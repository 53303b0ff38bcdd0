// Numbers the mid-edge nodes. Edges follow their higher corner, and so share the corners' order in
// space.
#include "mesh/element/tetrahedron.h"
#include "mesh/label.h"
#include "mesh/prepare/star.h"
#include "mesh/prepare/steps.h"

#include <inttypes.h>

static const int NODE_BETWEEN[4][4] = {{0, 4, 6, 7}, {4, 1, 5, 8}, {6, 5, 2, 9}, {7, 8, 9, 3}};

// Counts the edges from a corner to lower ones. Where an element's mid-edge node will be, leaves
// twice the edge's rank among them, plus one in the first element that has the edge.
static fs_index rank_edges(fs_mesh *mesh, const fs_renumbering *renumbering, fs_star_table table,
                           fs_index corner)
{
    const fs_lists *stars = &mesh->corner_elements;
    fs_index count = 0;
    for (fs_index k = stars->start[corner], end = stars->start[corner + 1]; k < end; k++) {
        const fs_index *corners = renumbering->corners[stars->items[k]];
        fs_index *nodes = mesh->element_nodes + 10 * (size_t)stars->items[k];
        const int a = fs_local_corner(corners, corner);
        for (unsigned lower = fs_lower_corners(corners, corner); lower; lower &= lower - 1) {
            const int b = __builtin_ctz(lower);
            fs_index *rank = fs_star_value(table, corner, (uint64_t)corners[b]);
            const bool is_first = *rank < 0;
            count += is_first;
            *rank += is_first * count;
            nodes[NODE_BETWEEN[a][b]] = 2 * *rank + is_first;
        }
    }
    return count;
}

static void fill_in_nodes(fs_mesh *mesh, const fs_index corners[4], const fs_index *first_edges,
                          fs_index element)
{
    fs_index *nodes = mesh->element_nodes + 10 * (size_t)element;
    for (int a = 0; a < 4; a++)
        nodes[a] = corners[a];
    for (int k = 0; k < 6; k++) {
        const fs_index a = corners[FS_EDGE_CORNERS[k][0]], b = corners[FS_EDGE_CORNERS[k][1]];
        const fs_index edge = first_edges[FS_MAX(a, b)] + (nodes[4 + k] >> 1);
        fs_index ignored[2];
        fs_index *ends = nodes[4 + k] & 1 ? mesh->edge_ends[edge] : ignored;
        ends[0] = FS_MIN(a, b);
        ends[1] = FS_MAX(a, b);
        nodes[4 + k] = mesh->corner_count + edge;
    }
}

fs_status fs_number_edges(fs_mesh *mesh, const fs_renumbering *renumbering, fs_error *error)
{
    fs_star_table tables;
    FS_TRY(fs_star_tables_create(renumbering->scratch, mesh, &tables, error));
    fs_index *first_edges = FS_NEW(renumbering->scratch, fs_index, mesh->corner_count + 1);
    mesh->element_nodes = FS_NEW(&mesh->pool, fs_index[10], mesh->element_count);
    FS_CHECK_MEMORY(renumbering->scratch, error);
    FS_CHECK_MEMORY(&mesh->pool, error);

#pragma omp parallel for
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        first_edges[corner + 1] =
            rank_edges(mesh, renumbering, fs_star_table_of_thread(tables), corner);
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        first_edges[corner + 1] += first_edges[corner];
    mesh->node_count = mesh->corner_count + first_edges[mesh->corner_count];
    mesh->edge_ends = FS_NEW(&mesh->pool, fs_index[2], first_edges[mesh->corner_count]);
    FS_CHECK_MEMORY(&mesh->pool, error);

#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        fill_in_nodes(mesh, renumbering->corners[element], first_edges, element);
    return FS_OK;
}

// The input's node that stands where the mesh has element_nodes[slot].
static fs_index input_node(const fs_renumbering *renumbering, fs_index slot)
{
    return fs_element_nodes(renumbering->input, renumbering->element_order[slot / 10])[slot % 10];
}

static int64_t input_element_id(const fs_renumbering *renumbering, fs_index slot)
{
    return renumbering->input->element_ids[renumbering->element_order[slot / 10]];
}

// Finds the first two uses of nodes that contradict each other, given that there are some.
static fs_status reject_mid_edge_nodes(const fs_mesh *mesh, const fs_renumbering *renumbering,
                                       fs_error *error)
{
    // The last slot, plus one, that held each node.
    const fs_mesh *input = renumbering->input;
    fs_index *input_uses = FS_NEW(renumbering->scratch, fs_index, input->node_count);
    fs_index *uses = FS_NEW(renumbering->scratch, fs_index, mesh->node_count);
    FS_CHECK_MEMORY(renumbering->scratch, error);
    fs_index slot = 0;
    for (; input_uses[input_node(renumbering, slot)] == uses[mesh->element_nodes[slot]]; slot++)
        input_uses[input_node(renumbering, slot)] = uses[mesh->element_nodes[slot]] = slot + 1;

    const fs_index node = input_node(renumbering, slot);
    const fs_index earlier =
        (input_uses[node] ? input_uses[node] : uses[mesh->element_nodes[slot]]) - 1;
    const int64_t ids[2] = {input_element_id(renumbering, earlier),
                            input_element_id(renumbering, slot)};
    if (input_node(renumbering, earlier) != node)
        return FS_REJECT(error, fs_mesh_location(mesh),
                         "elements %" PRId64 " and %" PRId64 " share an edge but not the node on "
                         "it: one has node %" PRId64 ", the other %s\n"
                         "Merge the coincident nodes, or mesh the part again.",
                         ids[0], ids[1], input->node_ids[input_node(renumbering, earlier)],
                         fs_node_label(input, node).text);
    return FS_REJECT(error, fs_mesh_location(mesh),
                     "%s %s, in elements %" PRId64 " and %" PRId64 "\n"
                     "Check the order of the elements' nodes, or mesh the part again.",
                     fs_node_label(input, node).text,
                     earlier % 10 < 4 || slot % 10 < 4 ? "is both a corner and a mid-edge node"
                                                       : "lies on two different edges",
                     ids[0], ids[1]);
}

// Every use of an edge writes both ways of the match. If the input contradicts itself, some use
// finds its entries overwritten, whichever thread wrote last.
fs_status fs_match_mid_edge_nodes(const fs_mesh *mesh, fs_renumbering *renumbering, fs_error *error)
{
    if (mesh->node_count > renumbering->input->node_count)
        return reject_mid_edge_nodes(mesh, renumbering, error);
    fs_index *numbers = renumbering->node_numbers, *origins = renumbering->node_origins;
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_index *nodes = fs_element_nodes(mesh, element);
        const fs_index *given =
            fs_element_nodes(renumbering->input, renumbering->element_order[element]);
        for (int a = 4; a < 10; a++) {
#pragma omp atomic write
            numbers[given[a]] = nodes[a];
#pragma omp atomic write
            origins[nodes[a]] = given[a];
        }
    }
    bool contradicts = false;
#pragma omp parallel for reduction(| : contradicts)
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_index *nodes = fs_element_nodes(mesh, element);
        const fs_index *given =
            fs_element_nodes(renumbering->input, renumbering->element_order[element]);
        for (int a = 0; a < 10; a++)
            contradicts |= numbers[given[a]] != nodes[a] || origins[nodes[a]] != given[a];
    }
    return contradicts ? reject_mid_edge_nodes(mesh, renumbering, error) : FS_OK;
}
