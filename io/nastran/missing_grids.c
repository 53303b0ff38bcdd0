// A quadratic solid may lack some of its mid-edge grids. Such an edge gets a node that follows the
// mean of its ends, which gives the element the same shape functions as leaving it out does.
#include "io/nastran/reader.h"

static int64_t edge_key(const fs_mesh *mesh, fs_index element, int edge)
{
    const int *ends = fs_element_type_of(mesh, element)->edges[edge];
    const fs_index *nodes = fs_element_nodes(mesh, element), a = nodes[ends[0]], b = nodes[ends[1]];
    return (int64_t)FS_MIN(a, b) * mesh->node_count + FS_MAX(a, b);
}

static fs_index *middle_of(const fs_mesh *mesh, fs_index element, int edge)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    return fs_is_quadratic(type) ? mesh->element_nodes + (size_t)element * mesh->nodes_per_element +
                                       type->corner_count + edge
                                 : NULL;
}

// Each edge that lacks a grid, once for each element in which it does.
static fs_status map_bare_edges(const fs_bdf *deck, fs_id_map *edges, fs_index *count)
{
    const fs_mesh *mesh = deck->mesh;
    FS_GROWING(int64_t) keys = {0};
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_index *middles = middle_of(mesh, element, 0);
        for (int edge = 0; middles && edge < fs_element_type_of(mesh, element)->edge_count;
             edge++) {
            if (middles[edge] >= 0)
                continue;
            if (keys.count == 0) {
                const fs_line line = fs_card_table_line(&deck->source.bulk.cells, element);
                fs_warn(deck->warnings, fs_line_location(&line),
                        "element %" PRId64 " is the first that lacks some of its mid-edge grids, "
                        "so those edges stay straight\nIf that is not meant, check that its "
                        "continuation lines are there.",
                        mesh->element_ids[element]);
            }
            FS_APPEND(deck->scratch, deck->error, keys, edge_key(mesh, element, edge));
        }
    }
    *count = (fs_index)keys.count;
    return *count ? fs_id_map_build(deck->scratch, keys.items, *count, edges, deck->error) : FS_OK;
}

typedef struct {
    bool has_middle, is_on_linear_element;
    fs_index middle;
} bare_edge;

static fs_status add_node(fs_bdf *deck, int64_t key, bare_edge *edge)
{
    const fs_mesh *mesh = deck->mesh;
    const fs_index count = (fs_index)deck->added_nodes.count;
    const fs_bdf_added_node added = {
        mesh->largest_node_id + 1 + count,
        {(fs_index)(key / mesh->node_count), (fs_index)(key % mesh->node_count)},
        edge->is_on_linear_element};
    const bool is_collapsed = added.ends[0] == added.ends[1];
    *edge = (bare_edge){true, .middle = is_collapsed ? added.ends[0] : mesh->node_count + count};
    if (!is_collapsed)
        FS_APPEND(deck->scratch, deck->error, deck->added_nodes, added);
    return FS_OK;
}

// Where a neighbour has a grid on the edge, that one is taken, so that no gap opens between them.
fs_status fs_bdf_find_missing_grids(fs_bdf *deck)
{
    const fs_mesh *mesh = deck->mesh;
    fs_id_map map;
    fs_index count;
    FS_TRY(map_bare_edges(deck, &map, &count));
    bare_edge *edges = FS_NEW(deck->scratch, bare_edge, count);
    FS_CHECK_MEMORY(deck->scratch, deck->error);
    for (int round = 0; round < 2 && count > 0; round++)
        for (fs_index element = 0; element < mesh->element_count; element++)
            for (int edge = 0; edge < fs_element_type_of(mesh, element)->edge_count; edge++) {
                const int64_t key = edge_key(mesh, element, edge);
                const fs_index found = fs_id_map_find(&map, key);
                fs_index *middle = middle_of(mesh, element, edge);
                if (found < 0)
                    continue;
                if (!middle) {
                    edges[found].is_on_linear_element = true;
                } else if (*middle >= 0) {
                    edges[found] = (bare_edge){true, .middle = *middle};
                } else if (round == 1) {
                    if (!edges[found].has_middle)
                        FS_TRY(add_node(deck, key, &edges[found]));
                    *middle = edges[found].middle;
                }
            }
    return FS_OK;
}

fs_status fs_bdf_append_added_nodes(fs_bdf *deck)
{
    fs_mesh *mesh = &deck->input->mesh;
    const size_t given = (size_t)mesh->node_count, count = deck->added_nodes.count;
    if (count == 0)
        return FS_OK;
    fs_vector3 *positions = FS_NEW(&mesh->pool, fs_vector3, given + count);
    int64_t *ids = FS_NEW(&mesh->pool, int64_t, given + count);
    FS_CHECK_MEMORY(&mesh->pool, deck->error);
    mesh->positions = memcpy(positions, mesh->positions, given * sizeof *positions);
    mesh->node_ids = memcpy(ids, mesh->node_ids, given * sizeof *ids);
    for (size_t i = 0; i < count; i++) {
        const fs_bdf_added_node *added = &deck->added_nodes.items[i];
        positions[given + i] =
            fs_scale(0.5, fs_add(positions[added->ends[0]], positions[added->ends[1]]));
        ids[given + i] = mesh->largest_node_id = added->id;
    }
    mesh->node_count += (fs_index)count;
    return FS_OK;
}
