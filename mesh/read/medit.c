// Medit's meshes, as text (.mesh) or binary (.meshb): keywords, each with a count and rows.
#include "mesh/read/formats.h"

enum { DIMENSION = 3, VERTICES = 4, END = 54 };

// The code stands for the keyword in a binary file.
static const struct {
    const char *keyword;
    int code;
    fs_shape shape;
    int node_count;
} SECTIONS[] = {
    {"Dimension", DIMENSION},
    {"Vertices", VERTICES},
    {"End", END},
    {"TetrahedraP2Ordering", 133},
    {"PyramidsP2Ordering", 135},
    {"PrismsP2Ordering", 137},
    {"HexahedraQ2Ordering", 139},
    {"Edges", 5, FS_LINE, 2},
    {"EdgesP2", 25, FS_LINE, 3},
    {"Triangles", 6, FS_TRIANGLE, 3},
    {"TrianglesP2", 24, FS_TRIANGLE, 6},
    {"TrianglesP3", 90, FS_TRIANGLE, 10},
    {"TrianglesP4", 91, FS_TRIANGLE, 15},
    {"Tetrahedra", 8, FS_TETRAHEDRON_4, 4},
    {"TetrahedraP2", 30, FS_TETRAHEDRON_10, 10},
    {"TetrahedraP3", 96, FS_HIGHER_SOLID, 20},
    {"TetrahedraP4", 97, FS_HIGHER_SOLID, 35},
    {"Quadrilaterals", 7, FS_QUADRANGLE, 4},
    {"QuadrilateralsQ2", 27, FS_QUADRANGLE, 9},
    {"QuadrilateralsQ3", 88, FS_QUADRANGLE, 16},
    {"QuadrilateralsQ4", 89, FS_QUADRANGLE, 25},
    {"Hexahedra", 10, FS_HEXAHEDRON_8, 8},
    {"Hexaedra", 10, FS_HEXAHEDRON_8, 8},
    {"HexahedraQ2", 33, FS_HEXAHEDRON_20, 27},
    {"HexahedraQ3", 98, FS_HIGHER_SOLID, 64},
    {"HexahedraQ4", 99, FS_HIGHER_SOLID, 125},
    {"Prisms", 9, FS_WEDGE_6, 6},
    {"Pentahedra", 9, FS_WEDGE_6, 6},
    {"PrismsP2", 86, FS_WEDGE_15, 18},
    {"PrismsP3", 102, FS_HIGHER_SOLID, 40},
    {"PrismsP4", 103, FS_HIGHER_SOLID, 75},
    {"Pyramids", 49, FS_PYRAMID_5, 5},
    {"PyramidsP2", 87, FS_PYRAMID_13, 14},
    {"PyramidsP3", 100, FS_HIGHER_SOLID, 30},
    {"PyramidsP4", 101, FS_HIGHER_SOLID, 55},
    {"Polyhedra", 46, FS_POLYHEDRON, 32},
};
enum { SECTION_COUNT = sizeof SECTIONS / sizeof *SECTIONS };

static const fs_field VERSION = {"the format's version", 0, 4, false};

// Meshers fill a vertex's reference with what suits them, so it makes no group.
static fs_status read_vertex(fs_scanner *scanner, const fs_row_layout *layout, fs_index node,
                             fs_builder *builder)
{
    FS_TRY(fs_read_counted_node_row(scanner, layout, node, builder));
    return fs_scan_skip(scanner, 1, scanner->size_bytes);
}

// layout->kind is the section, and layout->extra the cell with the id 1. Gmsh writes elements of a
// higher order under the plain keyword.
static fs_status read_cell(fs_scanner *scanner, const fs_row_layout *layout, fs_index cell,
                           fs_builder *builder)
{
    fs_shape shape = SECTIONS[layout->kind].shape;
    const int node_count = layout->bytes / scanner->size_bytes - 1;
    if (fs_is_solid(shape))
        shape = fs_solid_like(shape, node_count);
    builder->cells.ids[cell] = cell - layout->extra + 1;
    FS_TRY(fs_scan_cell_nodes(scanner, builder, cell, shape, node_count));
    return fs_scan_cell_tag(scanner, builder, cell, scanner->size_bytes == 8);
}

// In text it may stand on the keyword's line or the next.
static fs_status scan_value(fs_scanner *scanner, const fs_field *field, int64_t *value)
{
    if (!scanner->binary)
        fs_scan_find_row(scanner);
    FS_TRY(fs_scan_integer(scanner, field, value));
    if (!scanner->binary)
        fs_scan_find_row(scanner);
    return FS_OK;
}

static fs_status read_dimension(fs_scanner *scanner)
{
    int64_t dimension;
    FS_TRY(scan_value(scanner, &(fs_field){"the dimension", 2, 3, false}, &dimension));
    return dimension == 3 ? FS_OK : FS_SCAN_REJECT(scanner, "this mesh is plane\nMesh a volume.");
}

// The file has no ids. Solids are counted through all their sections, other cells within each.
static fs_index cell_with_first_id(const fs_table *cells, int section)
{
    fs_index first = cells->count;
    for (size_t i = 0; i < cells->batches.count && fs_is_solid(SECTIONS[section].shape); i++)
        if (fs_is_solid(SECTIONS[cells->batches.items[i].layout.kind].shape))
            first -= cells->batches.items[i].count;
    return first;
}

static fs_status read_section(fs_builder *builder, int section)
{
    enum { MOST_WORDS = 1000 };
    fs_scanner *scanner = &builder->scanner;
    if (SECTIONS[section].code == DIMENSION)
        return read_dimension(scanner);
    if (strstr(SECTIONS[section].keyword, "Ordering"))
        return FS_SCAN_REJECT(scanner,
                              "the file has an order of nodes of its own\n"
                              "Save it without %s.",
                              SECTIONS[section].keyword);
    int64_t count;
    FS_TRY(scan_value(scanner, &FS_ROW_COUNT, &count));
    if (SECTIONS[section].code == VERTICES) {
        const int bytes = 3 * (scanner->single_precision ? 4 : 8) + scanner->size_bytes;
        return fs_builder_queue(builder, &builder->node_rows, count,
                                (fs_row_layout){read_vertex, .bytes = bytes});
    }
    const int64_t words = scanner->binary ? 0 : fs_scan_count_words(*scanner);
    const int width = FS_MAX(SECTIONS[section].node_count + 1, (int)FS_MIN(words, MOST_WORDS));
    return fs_builder_queue(
        builder, &builder->cell_rows, count,
        (fs_row_layout){read_cell, .bytes = width * scanner->size_bytes, .kind = section,
                        .extra = cell_with_first_id(&builder->cell_rows, section)});
}

static fs_status read_text(fs_builder *builder)
{
    fs_scanner *scanner = &builder->scanner;
    int64_t version;
    builder->mesh->format = "Medit text";
    scanner->size_bytes = 1;
    FS_TRY(fs_scan_expect(scanner, "MeshVersionFormatted"));
    FS_TRY(scan_value(scanner, &VERSION, &version));
    FS_TRY(fs_row_index_build(builder->scratch, scanner, FS_LETTERS, &builder->index));
    for (;;) {
        int section = 0;
        while (section < SECTION_COUNT && !fs_scan_accept(scanner, SECTIONS[section].keyword))
            section++;
        if (section == SECTION_COUNT)
            FS_TRY(fs_pass_section(scanner, &builder->index, "a keyword, such as End"));
        else if (SECTIONS[section].code == END)
            return FS_OK;
        else
            FS_TRY(read_section(builder, section));
    }
}

// Each keyword is followed by the position of the next, which has 64 bits from version 3 on.
static fs_status read_binary(fs_builder *builder)
{
    fs_scanner *scanner = &builder->scanner;
    const char *start = scanner->at;
    int64_t version, code, next;
    builder->mesh->format = "Medit binary";
    scanner->binary = true;
    scanner->big_endian = *start == 0;
    scanner->at += 4;
    FS_TRY(fs_scan_integer(scanner, &VERSION, &version));
    scanner->single_precision = version == 1;
    for (;; scanner->at = start + next) {
        FS_TRY(fs_scan_integer(scanner, &(fs_field){"a keyword", 0, INT32_MAX, false}, &code));
        if (code == END)
            return FS_OK;
        scanner->size_bytes = version >= 3 ? 8 : 4;
        const fs_field position = {"the next keyword's position", scanner->at - start,
                                   scanner->end - start, true};
        FS_TRY(fs_scan_integer(scanner, &position, &next));
        scanner->size_bytes = version == 4 ? 8 : 4;
        int section = 0;
        while (section < SECTION_COUNT && SECTIONS[section].code != code)
            section++;
        if (section < SECTION_COUNT)
            FS_TRY(read_section(builder, section));
    }
}

// A binary file starts with the integer 1.
static bool is_binary(const fs_scanner *scanner)
{
    return memcmp(scanner->at, "\1\0\0\0", 4) == 0 || memcmp(scanner->at, "\0\0\0\1", 4) == 0;
}

bool fs_medit_recognise(fs_scanner scanner)
{
    return (is_binary(&scanner) && scanner.end - scanner.at >= 4) ||
           fs_scan_accept(&scanner, "MeshVersionFormatted");
}

fs_status fs_medit_read(fs_builder *builder)
{
    builder->other_node_order = &FS_GMSH_ORDER;
    builder->tags_are_materials = true;
    builder->volume_remedy = "Mesh the volume.";
    return is_binary(&builder->scanner) ? read_binary(builder) : read_text(builder);
}
