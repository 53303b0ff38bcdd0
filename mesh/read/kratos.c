// Kratos's model parts (.mdpa): nested blocks between Begin and End.
#include "mesh/read/formats.h"

#include <stdlib.h>

enum { DEEPEST_BLOCK = 32 };

// Each kind has ids of its own. A geometry has no property.
typedef enum { ELEMENTS, CONDITIONS, GEOMETRIES, KIND_COUNT } cell_kind;
static const char *const CELL_BLOCKS[] = {"Elements", "Conditions", "Geometries"};
static const char *const MEMBER_BLOCKS[] = {"SubModelPartNodes", "SubModelPartElements",
                                            "SubModelPartConditions", "SubModelPartGeometries"};

// A comment may touch the word.
static fs_status scan_word(fs_scanner *scanner, fs_pool *pool, const char **word)
{
    if (fs_scan_at_row_end(scanner))
        return FS_SCAN_EXPECTED(scanner, "a name");
    const char *start = scanner->at;
    while (!fs_ends_word(*scanner->at) && strncmp(scanner->at, "//", 2) != 0)
        scanner->at++;
    return fs_scan_copy_name(scanner, start, scanner->at, pool, word);
}

static fs_status expect_end(fs_scanner *scanner, const char *block)
{
    FS_TRY(fs_scan_expect(scanner, "End"));
    FS_TRY(fs_scan_expect(scanner, block));
    fs_scan_find_row(scanner);
    return FS_OK;
}

// layout->kind is the shape and layout->extra the count of nodes.
static fs_status read_geometry(fs_scanner *scanner, const fs_row_layout *layout, fs_index cell,
                               fs_builder *builder)
{
    FS_TRY(fs_scan_integer(scanner, &FS_CELL_ID, &builder->cells.ids[cell]));
    return fs_scan_cell_nodes(scanner, builder, cell, (fs_shape)layout->kind, layout->extra);
}

// A solid's property is its material number.
static fs_status read_element(fs_scanner *scanner, const fs_row_layout *layout, fs_index cell,
                              fs_builder *builder)
{
    FS_TRY(fs_scan_integer(scanner, &FS_CELL_ID, &builder->cells.ids[cell]));
    FS_TRY(fs_scan_cell_tag(scanner, builder, cell, false));
    if (layout->kind < FS_FIRST_SOLID)
        builder->cells.tags[cell] = 0;
    return fs_scan_cell_nodes(scanner, builder, cell, (fs_shape)layout->kind, layout->extra);
}

static bool has_any(const char *name, const char *const parts[])
{
    while (*parts && !fs_find_in_either_case(name, *parts))
        parts++;
    return *parts;
}

static fs_shape shape_of(const char *name, cell_kind kind, int64_t node_count)
{
    static const char *const LINES[] = {"Line2D", "Line3D", "LineLoad", "LineCondition", NULL};
    static const char *const SURFACES[] = {"2D",    "Shell",   "Membrane", "Quadrilateral",
                                           "Plate", "Surface", "Triangle", NULL};
    if (node_count <= 2 || has_any(name, LINES))
        return node_count == 1 ? FS_POINT : FS_LINE;
    if (kind == CONDITIONS || node_count == 3 || has_any(name, SURFACES))
        return node_count == 3 || node_count == 6 ? FS_TRIANGLE : FS_QUADRANGLE;
    return fs_solid_with_nodes(node_count);
}

// Most names end in 3D10N or 3D10. For the others the first row tells.
static int count_nodes(const char *name, cell_kind kind, fs_scanner first_row)
{
    enum { MOST_NODES = 1000 };
    int64_t count = 0;
    for (const char *at = name; *at && count == 0; at++)
        if (fs_is_digit(at[0]) && (at[1] == 'D' || at[1] == 'd') && fs_is_digit(at[2]))
            count = strtoll(at + 2, NULL, 10);
    if (count == 0)
        count = fs_scan_count_words(first_row) - (kind == GEOMETRIES ? 1 : 2);
    return (int)FS_MAX(1, FS_MIN(count, MOST_NODES));
}

// Element3D3N and the bare geometries that meshio writes have no stiffness or mass of their own.
static bool is_bare(const char *name)
{
    static const char *const STARTS[] = {"Element", "Point3D", "Line3D", "Triangle3D",
                                         "Quadrilateral3D"};
    for (size_t i = 0; i < sizeof STARTS / sizeof *STARTS; i++)
        if (fs_find_in_either_case(name, STARTS[i]) == name)
            return true;
    return false;
}

static fs_status read_cells(fs_builder *builder, cell_kind kind)
{
    fs_scanner *scanner = &builder->scanner;
    const fs_scanner header = *scanner;
    const char *name;
    FS_TRY(scan_word(scanner, builder->scratch, &name));
    fs_scan_find_row(scanner);
    const int node_count = count_nodes(name, kind, *scanner);
    const fs_shape shape = shape_of(name, kind, node_count);
    const fs_index first = builder->cell_rows.count;
    const fs_row_layout layout = {kind == GEOMETRIES ? read_geometry : read_element,
                                  .kind = (int)shape, .extra = node_count};
    FS_TRY(fs_builder_queue(builder, &builder->cell_rows, FS_ROWS_UP_TO_KEYWORD, layout));
    const fs_index count = builder->cell_rows.count - first;
    if (kind == ELEMENTS && shape < FS_FIRST_SOLID && count > 0 && !is_bare(name))
        return FS_SCAN_REJECT(&header,
                              "the mesh has %d of %s, but shells, beams and masses are not "
                              "supported\nRemove them, or mesh those parts with solid elements.",
                              count, name);
    FS_APPEND(builder->scratch, builder->error, builder->cell_kinds,
              (fs_cell_span){kind, first, count});
    return expect_end(scanner, CELL_BLOCKS[kind]);
}

static fs_status read_members(fs_builder *builder, int set, int kind)
{
    fs_scanner *scanner = &builder->scanner;
    for (fs_scan_find_row(scanner); fs_is_digit(*scanner->at); fs_scan_find_row(scanner)) {
        int64_t id;
        FS_TRY(fs_scan_integer(scanner, kind == FS_NODE_KIND ? &FS_NODE_ID : &FS_CELL_ID, &id));
        FS_TRY(fs_builder_list_member(builder, set, kind, id));
    }
    return expect_end(scanner, MEMBER_BLOCKS[kind - FS_NODE_KIND]);
}

// A misspelt block of elements must not go missing.
static fs_status skip_block(fs_scanner *scanner)
{
    if (!fs_scan_accept(scanner, "ElementalData") &&
        (strncasecmp(scanner->at, "Elem", 4) == 0 || strncasecmp(scanner->at, "Geom", 4) == 0))
        return FS_SCAN_EXPECTED(scanner, "Elements or Geometries");
    for (int64_t depth = 1; depth > 0;) {
        fs_scan_pass_row(scanner);
        if (scanner->at == scanner->end)
            return FS_SCAN_EXPECTED(scanner, "End");
        if (fs_scan_accept(scanner, "Begin"))
            depth++;
        else if (fs_scan_accept(scanner, "End"))
            depth--;
    }
    fs_scan_pass_row(scanner);
    return FS_OK;
}

static fs_status read_block(fs_builder *builder, int set, int depth);

// A part within a part is called "outer.inner", as in Kratos.
static fs_status read_part(fs_builder *builder, int parent, int depth)
{
    fs_scanner *scanner = &builder->scanner;
    if (depth > DEEPEST_BLOCK)
        return FS_SCAN_REJECT(scanner, "parts are nested more than %d deep\nFlatten them.",
                              DEEPEST_BLOCK);
    const char *name;
    int set;
    FS_TRY(scan_word(scanner, &builder->mesh->pool, &name));
    if (parent >= 0) {
        name = fs_format(builder->scratch, "%s.%s", builder->sets.items[parent].name, name);
        FS_CHECK_MEMORY(builder->scratch, builder->error);
        FS_TRY(fs_scan_copy_name(scanner, name, name + strlen(name), &builder->mesh->pool, &name));
    }
    FS_TRY(fs_builder_add_set(builder, name, parent, &set));
    fs_scan_find_row(scanner);
    while (fs_kratos_recognise(*scanner))
        FS_TRY(read_block(builder, set, depth));
    return expect_end(scanner, "SubModelPart");
}

// `set` is the part around the block, or -1.
static fs_status read_block(fs_builder *builder, int set, int depth)
{
    fs_scanner *scanner = &builder->scanner;
    FS_TRY(fs_scan_expect(scanner, "Begin"));
    if (fs_scan_accept(scanner, "SubModelPart"))
        return read_part(builder, set, depth + 1);
    for (int kind = FS_NODE_KIND; kind < KIND_COUNT && set >= 0; kind++)
        if (fs_scan_accept(scanner, MEMBER_BLOCKS[kind - FS_NODE_KIND]))
            return read_members(builder, set, kind);
    for (cell_kind kind = 0; kind < KIND_COUNT; kind++)
        if (fs_scan_accept(scanner, CELL_BLOCKS[kind]))
            return read_cells(builder, kind);
    fs_scanner ahead = *scanner;
    if (fs_scan_accept(&ahead, "Constraints") || fs_scan_accept(&ahead, "MasterSlaveConstraints"))
        fs_warn(builder->warnings, (fs_location){builder->mesh->path},
                "only the mesh is taken from this file, so its constraints are left out\n"
                "Give them in the case file, as ties or couplings.");
    if (!fs_scan_accept(scanner, "Nodes"))
        return skip_block(scanner);
    fs_scan_find_row(scanner);
    FS_TRY(fs_builder_queue(builder, &builder->node_rows, FS_ROWS_UP_TO_KEYWORD,
                            (fs_row_layout){fs_read_node_row}));
    return expect_end(scanner, "Nodes");
}

// Nastran's bulk data may start with BEGIN BULK.
bool fs_kratos_recognise(fs_scanner scanner)
{
    return fs_scan_accept(&scanner, "Begin") && !fs_scan_accept(&scanner, "BULK");
}

fs_status fs_kratos_read(fs_builder *builder)
{
    builder->mesh->format = "Kratos";
    builder->node_order = &FS_GID_ORDER;
    builder->other_node_order = &FS_ABAQUS_ORDER; // of 20-node hexahedra in older releases
    builder->tags_are_materials = true;
    builder->volume_remedy = "Mesh the volume, and assign it to a part.";
    FS_TRY(fs_row_index_build(builder->scratch, &builder->scanner, "BbEe", &builder->index));
    while (builder->scanner.at < builder->scanner.end)
        FS_TRY(read_block(builder, -1, 0));
    return FS_OK;
}
