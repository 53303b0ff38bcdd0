// GiD's mesh files: MESH blocks, each with its coordinates and its elements of one type.
#include "mesh/read/formats.h"

// A named block is a group under a tag above all material numbers.
static const int64_t FIRST_BLOCK_TAG = (int64_t)INT32_MAX + 1;

// A type's quadratic shape follows from its count of nodes.
static const struct {
    const char *name;
    fs_shape shape;
    int least_nodes, most_nodes;
} TYPES[] = {
    {"Point", FS_POINT, 1, 1},
    {"Linear", FS_LINE, 2, 3},
    {"Line", FS_LINE, 2, 3},
    {"Triangle", FS_TRIANGLE, 3, 6},
    {"Quadrilateral", FS_QUADRANGLE, 4, 9},
    {"Tetrahedra", FS_TETRAHEDRON_4, 4, 10},
    {"Hexahedra", FS_HEXAHEDRON_8, 8, 27},
    {"Prism", FS_WEDGE_6, 6, 18},
    {"Pyramid", FS_PYRAMID_5, 5, 14},
    {"Sphere", FS_PARTICLE, 1, 1},
    {"Circle", FS_PARTICLE, 1, 1},
};

typedef struct {
    const char *name;
    int64_t dimension, node_count;
    fs_shape shape;
} block_header;

static fs_status expect_key(fs_scanner *scanner, const char *key)
{
    FS_TRY(fs_scan_expect(scanner, key));
    fs_scan_accept(scanner, "=");
    return FS_OK;
}

static fs_status read_type(fs_scanner *scanner, block_header *header)
{
    FS_TRY(expect_key(scanner, "ElemType"));
    size_t type = 0;
    while (!fs_scan_accept(scanner, TYPES[type].name))
        if (++type == sizeof TYPES / sizeof *TYPES)
            return FS_SCAN_EXPECTED(scanner, "an element type, such as Tetrahedra");
    const fs_field nodes = {"Nnode", TYPES[type].least_nodes, TYPES[type].most_nodes, false};
    FS_TRY(expect_key(scanner, "Nnode"));
    FS_TRY(fs_scan_integer(scanner, &nodes, &header->node_count));
    header->shape = TYPES[type].shape;
    if (!fs_is_solid(header->shape))
        return FS_OK;
    const fs_element_type *linear = fs_solid_type(header->shape);
    header->shape = fs_solid_like(header->shape, header->node_count);
    if (!fs_is_solid(header->shape))
        return FS_SCAN_REJECT(scanner, "a %s has %d or %d nodes, not %d\nCorrect Nnode.",
                              linear->name, linear->node_count,
                              fs_type(linear->quadratic)->node_count, (int)header->node_count);
    return FS_OK;
}

static fs_status read_header(fs_builder *builder, block_header *header)
{
    fs_scanner *scanner = &builder->scanner;
    FS_TRY(expect_key(scanner, "MESH"));
    fs_scanner ahead = *scanner;
    header->name = "";
    if (!fs_scan_accept(&ahead, "dimension"))
        FS_TRY(fs_scan_name(scanner, &builder->mesh->pool, &header->name));
    FS_TRY(expect_key(scanner, "dimension"));
    FS_TRY(fs_scan_integer(scanner, &(fs_field){"the dimension", 2, 3, false}, &header->dimension));
    FS_TRY(read_type(scanner, header));
    FS_TRY(fs_scan_next_row(scanner));
    if (fs_scan_accept(scanner, "Unit"))
        fs_scan_pass_row(scanner);
    return FS_OK;
}

// layout->kind is the dimension. A plane mesh may leave z out.
static fs_status read_node(fs_scanner *scanner, const fs_row_layout *layout, fs_index node,
                           fs_builder *builder)
{
    FS_TRY(fs_scan_integer(scanner, &FS_NODE_ID, &builder->mesh->node_ids[node]));
    return fs_scan_position(scanner, builder, node, layout->kind);
}

// layout->kind is the shape and layout->extra the count of nodes.
static fs_status read_element(fs_scanner *scanner, const fs_row_layout *layout, fs_index cell,
                              fs_builder *builder)
{
    static const fs_field MATERIAL = {"a material number", 0, INT32_MAX, false};
    FS_TRY(fs_scan_integer(scanner, &FS_CELL_ID, &builder->cells.ids[cell]));
    FS_TRY(fs_scan_cell_nodes(scanner, builder, cell, (fs_shape)layout->kind, layout->extra));
    if (layout->kind == FS_PARTICLE)
        fs_scan_ignore_line(scanner); // its radius
    if (fs_scan_at_row_end(scanner))
        return FS_OK;
    int64_t material;
    FS_TRY(fs_scan_integer(scanner, &MATERIAL, &material));
    builder->cells.tags[cell] = (int32_t)material;
    return FS_OK;
}

// The rows between `keyword` and `End keyword`.
static fs_status queue_section(fs_builder *builder, const char *keyword, fs_table *table,
                               fs_row_layout layout)
{
    fs_scanner *scanner = &builder->scanner;
    FS_TRY(fs_scan_expect(scanner, keyword));
    FS_TRY(fs_scan_next_row(scanner));
    FS_TRY(fs_builder_queue(builder, table, FS_ROWS_UP_TO_KEYWORD, layout));
    FS_TRY(fs_scan_expect(scanner, "End"));
    FS_TRY(fs_scan_expect(scanner, keyword));
    return fs_scan_next_row(scanner);
}

static fs_status read_block(fs_builder *builder)
{
    block_header header;
    FS_TRY(read_header(builder, &header));
    fs_scanner ahead = builder->scanner;
    if (!fs_scan_accept(&ahead, "Elements"))
        FS_TRY(queue_section(builder, "Coordinates", &builder->node_rows,
                             (fs_row_layout){.read = read_node, .kind = (int)header.dimension}));
    const fs_index first = builder->cell_rows.count;
    const fs_row_layout layout = {
        .read = read_element, .kind = (int)header.shape, .extra = (int)header.node_count};
    FS_TRY(queue_section(builder, "Elements", &builder->cell_rows, layout));

    const fs_index count = builder->cell_rows.count - first;
    if (*header.name && count > 0) {
        const int64_t key = fs_tag_key(fs_shape_dimension(header.shape), FIRST_BLOCK_TAG + first);
        FS_APPEND(builder->scratch, builder->error, builder->group_names,
                  (fs_group_name){key, header.name});
        FS_APPEND(builder->scratch, builder->error, builder->group_spans,
                  (fs_cell_span){key, first, count});
    }
    return FS_OK;
}

bool fs_gid_recognise(fs_scanner scanner)
{
    return fs_scan_accept(&scanner, "MESH");
}

fs_status fs_gid_read(fs_builder *builder)
{
    builder->mesh->format = "GiD";
    builder->node_order = &FS_GID_ORDER;
    builder->other_node_order = &FS_ABAQUS_ORDER; // as Kratos has written its 20-node hexahedra
    builder->tags_are_materials = true;
    builder->volume_remedy = "In GiD, make a volume of the surfaces and mesh it.";
    FS_TRY(fs_row_index_build(builder->scratch, &builder->scanner, "EeMm", &builder->index));
    while (builder->scanner.at < builder->scanner.end)
        FS_TRY(read_block(builder));
    return FS_OK;
}
