#include "mesh/read/builder.h"

#include "mesh/measure.h"

#include <inttypes.h>

void fs_builder_start(fs_builder *builder, fs_pool *scratch, const fs_file *file, fs_mesh *mesh,
                      fs_warnings *warnings, fs_error *error)
{
    *builder = (fs_builder){
        .scratch = scratch,
        .scanner = {.file = file,
                    .at = file->bytes,
                    .end = file->bytes + file->size,
                    .error = error},
        .mesh = mesh,
        .warnings = warnings,
        .error = error,
        .node_rows = {.name = "nodes", .limit = FS_MAX_NODES},
        .position_rows = {.name = "node positions", .limit = FS_MAX_NODES},
        .cell_rows = {.name = "elements", .limit = FS_MAX_CELLS},
        .node_order = &FS_ABAQUS_ORDER,
    };
}

fs_status fs_builder_queue(fs_builder *builder, fs_table *table, int64_t count,
                           fs_row_layout layout)
{
    return fs_table_queue(builder->scratch, table, &builder->scanner, &builder->index, count,
                          layout);
}

fs_status fs_scan_position(fs_scanner *scanner, fs_builder *builder, fs_index node, int dimension)
{
    fs_vector3 *position = &builder->mesh->positions[node];
    FS_TRY(fs_scan_real(scanner, "a finite x coordinate", &position->x));
    FS_TRY(fs_scan_real(scanner, "a finite y coordinate", &position->y));
    if (dimension == 2 && fs_scan_at_line_end(scanner))
        return FS_OK;
    return fs_scan_real(scanner, "a finite z coordinate", &position->z);
}

fs_status fs_read_node_row(fs_scanner *scanner, const fs_row_layout *layout, fs_index node,
                           fs_builder *builder)
{
    (void)layout;
    FS_TRY(fs_scan_integer(scanner, &FS_NODE_ID, &builder->mesh->node_ids[node]));
    return fs_scan_position(scanner, builder, node, 3);
}

fs_status fs_read_counted_node_row(fs_scanner *scanner, const fs_row_layout *layout, fs_index node,
                                   fs_builder *builder)
{
    (void)layout;
    builder->mesh->node_ids[node] = node + 1;
    return fs_scan_position(scanner, builder, node, 3);
}

fs_status fs_reject_missing_node(const fs_scanner *scanner, int64_t cell_id, int64_t node_id)
{
    return FS_SCAN_REJECT(scanner,
                          "element %" PRId64 " uses node %" PRId64 ", which the file does "
                          "not define\nSave the whole mesh again, in one file.",
                          cell_id, node_id);
}

// How far the mid-edge nodes are from the middles of their edges, if they are listed in this order.
static double misfit(const fs_mesh *mesh, const fs_element_type *type, const fs_index nodes[],
                     const fs_node_order *order)
{
    double sum = 0;
    for (int a = type->corner_count; a < type->node_count; a++) {
        const int *ends = type->edges[a - type->corner_count];
        sum +=
            fs_length(fs_edge_bulge(mesh, nodes[fs_place_in_file(order, type->node_count, ends[0])],
                                    nodes[fs_place_in_file(order, type->node_count, ends[1])],
                                    nodes[fs_place_in_file(order, type->node_count, a)]));
    }
    return sum;
}

// Writers agree on the corners, and on the nodes of tetrahedra.
static inline const fs_node_order *order_of(const fs_builder *builder, fs_shape shape,
                                            const fs_index nodes[])
{
    const fs_node_order *usual = builder->node_order, *other = builder->other_node_order;
    if (!other || fs_kept_node_count(shape) <= fs_type(FS_TET10)->node_count)
        return usual;
    const fs_element_type *type = fs_solid_type(shape);
    return misfit(builder->mesh, type, nodes, other) < misfit(builder->mesh, type, nodes, usual)
               ? other
               : usual;
}

fs_status fs_scan_cell_nodes(fs_scanner *scanner, fs_builder *builder, fs_index cell,
                             fs_shape shape, int node_count)
{
    // The last place takes the nodes that are only checked.
    fs_index nodes[FS_MAX_NODES_PER_ELEMENT + 1];
    for (int i = 0; i < node_count; i++)
        FS_TRY(
            fs_scan_cell_node(scanner, builder, cell, &nodes[FS_MIN(i, FS_MAX_NODES_PER_ELEMENT)]));
    if (node_count < fs_kept_node_count(shape))
        shape = FS_OTHER_SHAPE;
    fs_store_cell(&builder->cells, cell, shape, nodes, order_of(builder, shape, nodes));
    return FS_OK;
}

fs_status fs_scan_cell_tag(fs_scanner *scanner, fs_builder *builder, fs_index cell, bool is_size)
{
    const fs_field field = {"a material or boundary number", INT32_MIN, INT32_MAX, is_size};
    int64_t tag;
    FS_TRY(fs_scan_integer(scanner, &field, &tag));
    builder->cells.tags[cell] = (int32_t)tag;
    return FS_OK;
}

static fs_status check_repeated_nodes(const fs_builder *builder)
{
    const fs_mesh *mesh = builder->mesh;
    for (fs_index node = 0; node < mesh->node_count; node++) {
        const fs_index first = fs_id_map_find(&builder->node_map, mesh->node_ids[node]);
        const fs_vector3 here = mesh->positions[node], there = mesh->positions[first];
        if (here.x == there.x && here.y == there.y && here.z == there.z)
            continue;
        const long line = fs_table_locate(&builder->node_rows, &builder->scanner, first).line;
        fs_error_set(builder->error, fs_table_locate(&builder->node_rows, &builder->scanner, node),
                     "node %" PRId64
                     " is at (%.16g, %.16g, %.16g) here, but at (%.16g, %.16g, %.16g) ",
                     mesh->node_ids[node], here.x, here.y, here.z, there.x, there.y, there.z);
        if (line > 0)
            fs_error_append(builder->error, "on line %ld", line);
        else
            fs_error_append(builder->error, "before");
        fs_error_append(builder->error, "\nRenumber the nodes so that each has an id of its own.");
        return FS_BAD_INPUT;
    }
    return FS_OK;
}

static fs_status merge_repeated_nodes(fs_builder *builder)
{
    FS_TRY(check_repeated_nodes(builder));
    fs_mesh *mesh = builder->mesh;
    int64_t *ids = FS_NEW(&mesh->pool, int64_t, mesh->node_count);
    FS_CHECK_MEMORY(&mesh->pool, builder->error);
    fs_index kept = 0;
    for (fs_index node = 0; node < mesh->node_count; node++) {
        if (fs_id_map_find(&builder->node_map, mesh->node_ids[node]) == node) {
            ids[kept] = mesh->node_ids[node];
            mesh->positions[kept++] = mesh->positions[node];
        }
    }
    fs_release(&mesh->pool, mesh->node_ids);
    mesh->node_ids = ids;
    mesh->node_count = kept;
    return fs_id_map_build(builder->scratch, ids, kept, &builder->node_map, builder->error);
}

static fs_status parse_nodes(fs_builder *builder)
{
    fs_mesh *mesh = builder->mesh;
    mesh->node_count = builder->node_rows.count;
    mesh->node_ids = FS_NEW(&mesh->pool, int64_t, mesh->node_count);
    mesh->positions = FS_NEW(&mesh->pool, fs_vector3, mesh->node_count);
    FS_CHECK_MEMORY(&mesh->pool, builder->error);
    FS_TRY(fs_table_parse(&builder->node_rows, &builder->scanner, builder));
    FS_TRY(fs_table_parse(&builder->position_rows, &builder->scanner, builder));
    FS_TRY(fs_id_map_build(builder->scratch, mesh->node_ids, mesh->node_count, &builder->node_map,
                           builder->error));
    mesh->largest_node_id = builder->node_map.largest;
    return builder->node_map.has_repeats ? merge_repeated_nodes(builder) : FS_OK;
}

static fs_status parse_cells(fs_builder *builder)
{
    const fs_index count = builder->cell_rows.count;
    builder->cells = (fs_cells){
        .pool = builder->scratch,
        .count = count,
        .ids = FS_NEW(builder->scratch, int64_t, count),
        .shapes = FS_NEW(builder->scratch, uint8_t, count),
        .tags = FS_NEW(builder->scratch, int32_t, count),
        .entities = FS_NEW(builder->scratch, int32_t, builder->cells_name_entities ? count : 0),
        .nodes = FS_NEW(builder->scratch, fs_index[FS_FIRST_CELL_NODES], count),
        .originals = FS_NEW(builder->scratch, fs_index, count),
        .elements = FS_NEW(builder->scratch, fs_index, count),
    };
    FS_CHECK_MEMORY(builder->scratch, builder->error);
    FS_TRY(fs_table_parse(&builder->cell_rows, &builder->scanner, builder));
    FS_CHECK_MEMORY(builder->scratch, builder->error);
    return FS_OK;
}

fs_status fs_builder_finish(fs_builder *builder)
{
    FS_TRY(parse_nodes(builder));
    FS_TRY(parse_cells(builder));
    FS_TRY(fs_builder_find_repeated_cells(builder));
    FS_TRY(fs_builder_collect_elements(builder));
    FS_TRY(fs_builder_find_cad_sites(builder));
    FS_TRY(fs_builder_find_listed_members(builder));
    return fs_builder_collect_groups(builder);
}
