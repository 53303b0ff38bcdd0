// TetGen's meshes: NAME.node, NAME.ele and, if it is there, NAME.face. Any of them names all.
#include "mesh/read/formats.h"

enum { NODES, ELEMENTS, FACES, FILE_COUNT, MOST_ATTRIBUTES = 10000 };

static const char *const ENDINGS[FILE_COUNT][2] = {
    {".node", ".NODE"}, {".ele", ".ELE"}, {".face", ".FACE"}};

// The ending's place in ENDINGS, counted along the rows; -1 for another.
static int find_ending(const char *path)
{
    const char *ending = strrchr(path, '.');
    for (int i = 0; ending && i < 2 * FILE_COUNT; i++)
        if (strcmp(ending, ENDINGS[i / 2][i % 2]) == 0)
            return i;
    return -1;
}

// Attributes and a marker may follow.
static fs_status read_node(fs_scanner *scanner, const fs_row_layout *layout, fs_index node,
                           fs_builder *builder)
{
    FS_TRY(fs_read_node_row(scanner, layout, node, builder));
    FS_TRY(fs_scan_skip(scanner, layout->extra, 0));
    fs_scan_ignore_line(scanner);
    return FS_OK;
}

// layout->kind is the count of nodes and layout->extra that of attributes. The last is the region.
static fs_status read_element(fs_scanner *scanner, const fs_row_layout *layout, fs_index cell,
                              fs_builder *builder)
{
    const fs_shape shape = layout->kind == 4 ? FS_TETRAHEDRON_4 : FS_TETRAHEDRON_10;
    FS_TRY(fs_scan_integer(scanner, &FS_CELL_ID, &builder->cells.ids[cell]));
    FS_TRY(fs_scan_cell_nodes(scanner, builder, cell, shape, layout->kind));
    double region = 0;
    for (int i = 0; i < layout->extra; i++)
        FS_TRY(fs_scan_real(scanner, "an attribute", &region));
    if (region != trunc(region) || fabs(region) > INT32_MAX)
        return FS_SCAN_REJECT(
            scanner, "the region %g is no material number\nNumber the regions 1, 2, 3.", region);
    builder->cells.tags[cell] = (int32_t)region;
    return FS_OK;
}

// layout->kind is the count of nodes; layout->extra says that a marker follows. Then may come the
// elements on both sides.
static fs_status read_face(fs_scanner *scanner, const fs_row_layout *layout, fs_index cell,
                           fs_builder *builder)
{
    FS_TRY(fs_scan_integer(scanner, &FS_CELL_ID, &builder->cells.ids[cell]));
    FS_TRY(fs_scan_cell_nodes(scanner, builder, cell, FS_TRIANGLE, layout->kind));
    if (layout->extra)
        FS_TRY(fs_scan_cell_tag(scanner, builder, cell, false));
    fs_scan_ignore_line(scanner);
    return FS_OK;
}

// A header may leave its last numbers out.
static fs_status scan_optional(fs_scanner *scanner, fs_field field, int *value)
{
    int64_t given = field.least;
    if (!fs_scan_at_row_end(scanner))
        FS_TRY(fs_scan_integer(scanner, &field, &given));
    *value = (int)given;
    return FS_OK;
}

// `order` is that of the elements, which come before the faces.
static fs_status read_header(fs_scanner *scanner, int file, fs_row_layout *layout, int *order)
{
    const fs_field attributes = {"a count of attributes", 0, MOST_ATTRIBUTES, false};
    const fs_field markers = {"the flag for markers", 0, 1, false};
    int unused;
    if (file == NODES) {
        layout->read = read_node;
        FS_TRY(scan_optional(scanner, (fs_field){"the dimension", 3, 3, false}, &unused));
        FS_TRY(scan_optional(scanner, attributes, &layout->extra));
        FS_TRY(scan_optional(scanner, markers, &unused));
        return fs_scan_next_row(scanner);
    }
    if (file == ELEMENTS) {
        layout->read = read_element;
        FS_TRY(scan_optional(scanner, (fs_field){"a count of nodes", 4, 10, false}, &layout->kind));
        if (layout->kind != 4 && layout->kind != 10)
            return FS_SCAN_REJECT(scanner, "a tetrahedron has 4 or 10 nodes, not %d\n" FS_TRUNCATED,
                                  layout->kind);
        *order = layout->kind == 4 ? 1 : 2;
        FS_TRY(scan_optional(scanner, attributes, &layout->extra));
        return fs_scan_next_row(scanner);
    }
    layout->read = read_face;
    FS_TRY(scan_optional(scanner, markers, &layout->extra));
    FS_TRY(fs_scan_next_row(scanner));
    layout->kind = *order == 2 && fs_scan_count_words(*scanner) > 6 + layout->extra ? 6 : 3;
    return FS_OK;
}

static fs_status queue_file(fs_builder *builder, const fs_file *text, int file, int *order)
{
    fs_scanner scanner = {text, .end = text->bytes + text->size, .error = builder->error};
    FS_TRY(fs_find_text(text, &scanner.at, builder->error));
    fs_scan_find_row(&scanner);
    int64_t count;
    fs_row_layout layout = {0};
    fs_row_index index;
    FS_TRY(fs_scan_integer(&scanner, &FS_ROW_COUNT, &count));
    FS_TRY(read_header(&scanner, file, &layout, order));
    FS_TRY(fs_row_index_build(builder->scratch, &scanner, "", &index));
    fs_table *table = file == NODES ? &builder->node_rows : &builder->cell_rows;
    FS_TRY(fs_table_queue(builder->scratch, table, &scanner, &index, count, layout));
    if (scanner.at < scanner.end)
        return FS_SCAN_REJECT(&scanner, "there are more rows than the first line announces\n"
                                        "Correct the count, or save the mesh again.");
    return FS_OK;
}

bool fs_tetgen_recognise(fs_scanner scanner)
{
    return fs_is_digit(*scanner.at) && find_ending(scanner.file->path) >= 0;
}

fs_status fs_tetgen_read(fs_builder *builder)
{
    builder->mesh->format = "TetGen";
    builder->node_order = &FS_TETGEN_ORDER;
    builder->tags_are_materials = true;
    builder->volume_remedy = "Mesh the volume with tetgen -p.";
    const fs_file *named = builder->scanner.file;
    const int ending = find_ending(named->path);
    const int stem = (int)(strrchr(named->path, '.') - named->path);
    int order = 1;
    for (int file = 0; file < FILE_COUNT; file++) {
        const char *path =
            fs_format(builder->scratch, "%.*s%s", stem, named->path, ENDINGS[file][ending % 2]);
        fs_file *text = FS_NEW(builder->scratch, fs_file, 1);
        FS_CHECK_MEMORY(builder->scratch, builder->error);
        if (file == ending / 2)
            *text = *named;
        else if (file != FACES || fs_file_exists(path))
            FS_TRY(fs_file_read(builder->scratch, path, (fs_location){named->path}, text,
                                builder->error));
        if (text->bytes)
            FS_TRY(queue_file(builder, text, file, &order));
    }
    return FS_OK;
}
