// I-DEAS universal files (.unv): numbered data sets, each between two lines of -1.
#include "mesh/read/formats.h"

enum { NODES_ON_A_LINE = 8, ID_COLUMNS = 10 };

static const fs_field TYPE = {"an element type", 0, INT32_MAX, false};
static const fs_field NODE_COUNT = {"a count of nodes", 1, 100000, false};

static bool at_delimiter(fs_scanner scanner)
{
    return *scanner.at == '-' && fs_scan_accept(&scanner, "-1") && fs_scan_at_line_end(&scanner);
}

static bool at_set_end(const fs_scanner *scanner)
{
    return scanner->at == scanner->end || at_delimiter(*scanner);
}

static const char *line_start(const char *at)
{
    while (at[-1] != '\n')
        at--;
    return at;
}

// The scanner has passed the row at `first`. In fixed columns, the rows that follow are as long if
// their first lines agree but for the id. Returns the count, the first row included.
static fs_index pass_like_rows(fs_scanner *scanner, const char *first, fs_index most)
{
    const char *row = line_start(first), *next = line_start(scanner->at);
    const ptrdiff_t length = next - row;
    const char *newline = memchr(row, '\n', (size_t)length);
    const ptrdiff_t compared = newline ? newline + 1 - row - ID_COLUMNS : 0;
    fs_index count = 1;
    for (; count < most && compared > ID_COLUMNS && length <= scanner->end - next &&
           next[length - 1] == '\n' && memcmp(row + ID_COLUMNS, next + ID_COLUMNS, compared) == 0;
         count++)
        scanner->at = next += length;
    fs_scan_find_row(scanner);
    return count;
}

static fs_index pass_nodes(fs_scanner *scanner, fs_index most)
{
    const char *first = scanner->at;
    if (at_set_end(scanner))
        return 0;
    fs_scan_pass_row(scanner);
    fs_scan_pass_row(scanner);
    return pass_like_rows(scanner, first, most);
}

// Whatever systems it names, a node's coordinates are in the part's Cartesian one.
static fs_status read_node(fs_scanner *scanner, const fs_row_layout *layout, fs_index node,
                           fs_builder *builder)
{
    (void)layout;
    FS_TRY(fs_scan_integer(scanner, &FS_NODE_ID, &builder->mesh->node_ids[node]));
    FS_TRY(fs_scan_skip(scanner, 3, 0));
    FS_TRY(fs_scan_next_row(scanner));
    return fs_scan_position(scanner, builder, node, 3);
}

// Rods, beams and pipes have a line on their cross-section before their nodes.
static bool is_beam(int64_t type)
{
    return type >= 11 && type <= 32;
}

// A parabolic face may end in a node at its middle. Gmsh gives its elements of 9, 18 and 27 nodes
// the linear type, and keeps its own order of nodes.
static fs_shape shape_of(int64_t type, int64_t node_count)
{
    static const struct {
        int type, node_count;
    } SOLIDS[] = {{111, 4},  {118, 10}, {112, 6}, {101, 6},  {113, 15}, {115, 8},  {104, 8},
                  {116, 20}, {119, 5},  {312, 5}, {114, 13}, {313, 13}, {112, 18}, {115, 27}};
    if (is_beam(type) && node_count > 1)
        return FS_LINE;
    if (type >= 41 && type <= 96 && node_count >= 3) {
        const bool is_cubic_triangle = type % 10 == 3;
        return node_count == 3 || node_count == 6 || node_count == 7 || is_cubic_triangle
                   ? FS_TRIANGLE
                   : FS_QUADRANGLE;
    }
    for (size_t i = 0; i < sizeof SOLIDS / sizeof *SOLIDS; i++)
        if (SOLIDS[i].type == type && SOLIDS[i].node_count == node_count)
            return fs_solid_with_nodes(node_count);
    return type == 114 || type == 117 ? FS_HIGHER_SOLID : FS_OTHER_SHAPE;
}

typedef struct {
    int64_t id, type, material, node_count;
} element_header;

static fs_status scan_element_header(fs_scanner *scanner, element_header *header)
{
    static const fs_field MATERIAL = {"a material number", INT32_MIN, INT32_MAX, false};
    FS_TRY(fs_scan_integer(scanner, &FS_CELL_ID, &header->id));
    FS_TRY(fs_scan_integer(scanner, &TYPE, &header->type));
    FS_TRY(fs_scan_skip(scanner, 1, 0));
    FS_TRY(fs_scan_integer(scanner, &MATERIAL, &header->material));
    FS_TRY(fs_scan_skip(scanner, 1, 0));
    FS_TRY(fs_scan_integer(scanner, &NODE_COUNT, &header->node_count));
    FS_TRY(fs_scan_next_row(scanner));
    if (is_beam(header->type))
        fs_scan_pass_row(scanner);
    return FS_OK;
}

// A faulty header ends the table, and is then met where the data set should end.
static fs_index pass_elements(fs_scanner *scanner, fs_index most)
{
    const char *first = scanner->at;
    fs_scanner ahead = *scanner;
    ahead.trial = true;
    element_header header;
    if (at_set_end(scanner) || scan_element_header(&ahead, &header) != FS_OK)
        return 0;
    scanner->at = ahead.at;
    for (int64_t left = header.node_count; left > 0; left -= NODES_ON_A_LINE)
        fs_scan_pass_row(scanner);
    return pass_like_rows(scanner, first, most);
}

// Along a line and around a face, the nodes of each edge stand between its corners.
static fs_status read_element(fs_scanner *scanner, const fs_row_layout *layout, fs_index cell,
                              fs_builder *builder)
{
    (void)layout;
    element_header header;
    FS_TRY(scan_element_header(scanner, &header));
    const fs_shape shape = shape_of(header.type, header.node_count);
    const int count = (int)header.node_count;
    builder->cells.ids[cell] = header.id;
    builder->cells.tags[cell] = shape < FS_FIRST_SOLID ? 0 : (int32_t)header.material;
    const int kept = fs_kept_node_count(shape);
    const bool is_linear_face = header.type % 10 == 1 || header.type % 10 == 4;
    const int step = shape == FS_LINE                            ? count - 1
                     : shape < FS_FIRST_SOLID && !is_linear_face ? count / kept
                                                                 : 1;
    fs_index nodes[FS_MAX_NODES_PER_ELEMENT];
    for (int i = 0, place = 0; i < count; i++) {
        fs_index node;
        if (i > 0 && i % NODES_ON_A_LINE == 0)
            FS_TRY(fs_scan_next_row(scanner));
        FS_TRY(fs_scan_cell_node(scanner, builder, cell, &node));
        if (place < kept && i == place * step)
            nodes[place++] = node;
    }
    fs_store_cell(&builder->cells, cell, shape, nodes,
                  count > kept ? &FS_GMSH_ORDER : &FS_UNV_ORDER);
    return FS_OK;
}

static fs_status read_elements(fs_builder *builder)
{
    FS_TRY(fs_builder_queue(builder, &builder->cell_rows, FS_ROWS_UP_TO_KEYWORD,
                            (fs_row_layout){read_element, pass_elements}));
    element_header faulty;
    return at_set_end(&builder->scanner) ? FS_OK : scan_element_header(&builder->scanner, &faulty);
}

// A member is a code, an id and, in later data sets, two more numbers.
static fs_status read_group(fs_builder *builder, int spare_numbers)
{
    enum { NODE = 7, ELEMENT = 8 };
    static const fs_field CODE = {"a kind of member", 0, INT32_MAX, false};
    fs_scanner *scanner = &builder->scanner;
    int64_t number, count;
    FS_TRY(fs_scan_integer(scanner, &(fs_field){"a group's number", 0, FS_MAX_ID, false}, &number));
    FS_TRY(fs_scan_skip(scanner, 6, 0));
    FS_TRY(fs_scan_integer(scanner, &FS_ROW_COUNT, &count));
    fs_scan_pass_line(scanner);
    const char *name;
    int set;
    FS_TRY(fs_scan_line_as_name(scanner, &builder->mesh->pool, &name));
    name = *name ? name : fs_format(&builder->mesh->pool, "group %lld", (long long)number);
    FS_CHECK_MEMORY(&builder->mesh->pool, builder->error);
    FS_TRY(fs_builder_add_set(builder, name, -1, &set));
    for (fs_scan_find_row(scanner); count > 0; count--, fs_scan_find_row(scanner)) {
        int64_t code, id;
        FS_TRY(fs_scan_integer(scanner, &CODE, &code));
        FS_TRY(fs_scan_integer(scanner, code == NODE ? &FS_NODE_ID : &FS_CELL_ID, &id));
        FS_TRY(fs_scan_skip(scanner, spare_numbers, 0));
        if (code == NODE || code == ELEMENT)
            FS_TRY(fs_builder_list_member(builder, set, code == NODE ? FS_NODE_KIND : 0, id));
    }
    return FS_OK;
}

static fs_status read_groups(fs_builder *builder, int spare_numbers)
{
    while (!at_set_end(&builder->scanner))
        FS_TRY(read_group(builder, spare_numbers));
    return FS_OK;
}

// A -1 that is data stands further right than the delimiter.
static void skip_data_set(fs_scanner *scanner)
{
    enum { DELIMITER_INDENT = 4 };
    for (; scanner->at < scanner->end; fs_scan_pass_row(scanner))
        if (at_delimiter(*scanner) &&
            memchr(scanner->at - DELIMITER_INDENT - 1, '\n', DELIMITER_INDENT + 1))
            return;
}

static fs_status read_data_set(fs_builder *builder)
{
    fs_scanner *scanner = &builder->scanner;
    int64_t number;
    if (!fs_parse_integer(scanner->at, &number)) // a binary set's is followed by "b"
        return FS_SCAN_EXPECTED(scanner, "the number of a data set");
    if (number == 15 || number == 71 || number == 780 || number == 781)
        return FS_SCAN_REJECT(scanner,
                              "data set %d is an old form of nodes or elements, which is not "
                              "read\nSave the mesh with data sets 2411 and 2412.",
                              (int)number);
    fs_scan_pass_row(scanner);
    if (number == 2411)
        return fs_builder_queue(builder, &builder->node_rows, FS_ROWS_UP_TO_KEYWORD,
                                (fs_row_layout){read_node, pass_nodes});
    if (number == 2412)
        return read_elements(builder);
    if (number == 2435 || number == 2452 || number == 2467 || number == 2477)
        return read_groups(builder, 2);
    if (number == 2417 || number == 2429 || number == 2430 || number == 2432)
        return read_groups(builder, 0);
    skip_data_set(scanner);
    return FS_OK;
}

static fs_status pass_delimiter(fs_scanner *scanner)
{
    FS_TRY(fs_scan_expect(scanner, "-1"));
    return fs_scan_next_row(scanner);
}

bool fs_unv_recognise(fs_scanner scanner)
{
    return at_delimiter(scanner);
}

fs_status fs_unv_read(fs_builder *builder)
{
    builder->mesh->format = "UNV";
    builder->tags_are_materials = true;
    builder->may_list_unwritten_points = true; // as Gmsh does for its physical points
    builder->volume_remedy = "Mesh the volume, and export the whole mesh.";
    while (builder->scanner.at < builder->scanner.end) {
        FS_TRY(pass_delimiter(&builder->scanner));
        FS_TRY(read_data_set(builder));
        FS_TRY(pass_delimiter(&builder->scanner));
    }
    return FS_OK;
}
