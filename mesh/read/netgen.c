// Netgen's meshes (.vol): keywords, each with a count and rows.
#include "mesh/read/formats.h"

static const fs_field NODE_COUNT = {"a count of nodes", 3, 20, false};

// The surface, the boundary number, the two domains, the nodes, and their places on the geometry.
static fs_status read_surface_element(fs_scanner *scanner, const fs_row_layout *layout,
                                      fs_index cell, fs_builder *builder)
{
    int64_t count;
    builder->cells.ids[cell] = cell - layout->extra + 1;
    FS_TRY(fs_scan_skip(scanner, 1, 0));
    FS_TRY(fs_scan_cell_tag(scanner, builder, cell, false));
    FS_TRY(fs_scan_skip(scanner, 2, 0));
    FS_TRY(fs_scan_integer(scanner, &NODE_COUNT, &count));
    FS_TRY(fs_scan_cell_nodes(scanner, builder, cell, count % 3 == 0 ? FS_TRIANGLE : FS_QUADRANGLE,
                              (int)count));
    fs_scan_ignore_line(scanner);
    return FS_OK;
}

// layout->extra is the section's first cell.
static fs_status read_volume_element(fs_scanner *scanner, const fs_row_layout *layout,
                                     fs_index cell, fs_builder *builder)
{
    int64_t count;
    builder->cells.ids[cell] = cell - layout->extra + 1;
    FS_TRY(fs_scan_cell_tag(scanner, builder, cell, false));
    FS_TRY(fs_scan_integer(scanner, &NODE_COUNT, &count));
    return fs_scan_cell_nodes(scanner, builder, cell, fs_solid_with_nodes(count), (int)count);
}

static fs_status scan_count(fs_scanner *scanner, int64_t *count)
{
    fs_scan_find_row(scanner);
    FS_TRY(fs_scan_integer(scanner, &FS_ROW_COUNT, count));
    return fs_scan_next_row(scanner);
}

static fs_status queue_rows(fs_builder *builder, fs_table *table, fs_row_layout layout)
{
    int64_t count;
    FS_TRY(scan_count(&builder->scanner, &count));
    layout.extra = table->count;
    return fs_builder_queue(builder, table, count, layout);
}

// Netgen calls all that has no name "default", faces and volumes alike. Those keep their numbers.
static fs_status read_names(fs_builder *builder, int dimension)
{
    fs_scanner *scanner = &builder->scanner;
    int64_t count, tag;
    FS_TRY(scan_count(scanner, &count));
    for (; count > 0; count--, fs_scan_find_row(scanner)) {
        const char *name;
        FS_TRY(fs_scan_integer(scanner, &(fs_field){"a number", 0, INT32_MAX, false}, &tag));
        FS_TRY(fs_scan_line_as_name(scanner, &builder->mesh->pool, &name));
        if (*name && strcmp(name, "default") != 0)
            FS_APPEND(builder->scratch, builder->error, builder->group_names,
                      (fs_group_name){fs_tag_key(dimension, tag), name});
    }
    return FS_OK;
}

static fs_status read_section(fs_builder *builder)
{
    fs_scanner *scanner = &builder->scanner;
    if (fs_scan_accept(scanner, "points"))
        return queue_rows(builder, &builder->node_rows, (fs_row_layout){fs_read_counted_node_row});
    if (fs_scan_accept(scanner, "volumeelements"))
        return queue_rows(builder, &builder->cell_rows, (fs_row_layout){read_volume_element});
    if (fs_scan_accept(scanner, "surfaceelements") ||
        fs_scan_accept(scanner, "surfaceelementsgi") ||
        fs_scan_accept(scanner, "surfaceelementsuv"))
        return queue_rows(builder, &builder->cell_rows, (fs_row_layout){read_surface_element});
    if (fs_scan_accept(scanner, "materials"))
        return read_names(builder, 3);
    if (fs_scan_accept(scanner, "bcnames"))
        return read_names(builder, 2);
    return fs_pass_section(scanner, &builder->index, "a keyword, such as endmesh");
}

bool fs_netgen_recognise(fs_scanner scanner)
{
    return fs_scan_accept(&scanner, "mesh3d");
}

// Older files have no endmesh, but end with the whole line of their last point.
fs_status fs_netgen_read(fs_builder *builder)
{
    fs_scanner *scanner = &builder->scanner;
    builder->mesh->format = "Netgen";
    builder->node_order = &FS_NETGEN_ORDER;
    builder->tags_are_materials = true;
    builder->volume_remedy = "In Netgen, let the meshing run up to its last step, the volume.";
    FS_TRY(fs_row_index_build(builder->scratch, scanner, FS_LETTERS, &builder->index));
    while (!fs_scan_accept(scanner, "endmesh") &&
           (scanner->at < scanner->end || scanner->at[-1] != '\n'))
        FS_TRY(read_section(builder));
    return FS_OK;
}
