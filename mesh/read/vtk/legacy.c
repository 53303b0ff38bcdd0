// VTK's legacy format: keywords on lines of text, each followed by an array as text or big-endian.
#include "mesh/read/formats.h"
#include "mesh/read/vtk/pieces.h"

#include <ctype.h>
#include <stdlib.h>

static const char MARK[] = "# vtk DataFile";
static const fs_vtk_type INT32 = {FS_VTK_SIGNED, 4}, BYTE = {FS_VTK_UNSIGNED, 1};
static const fs_vtk_storage STORAGE = {.big_endian = true};
static const fs_field LENGTH = {"a count", 0, INT64_C(1) << 40, false};

typedef struct {
    fs_builder *builder;
    fs_scanner *scanner;
    fs_vtk_piece *piece;
    bool binary;
    fs_vtk_arrays *data; // where attributes go; NULL before POINT_DATA and CELL_DATA
    int64_t tuple_count; // of each
} legacy_reader;

// Strings stand one on each line, or behind a length whose first two bits tell its width.
static void pass_strings(const legacy_reader *reader, int64_t count)
{
    fs_scanner *scanner = reader->scanner;
    for (; count > 0 && scanner->at < scanner->end; count--) {
        if (!reader->binary) {
            fs_scan_pass_line(scanner);
            continue;
        }
        const unsigned char *bytes = (const unsigned char *)scanner->at;
        const int width = 8 >> (bytes[0] >> 6);
        uint64_t length = bytes[0] & 0x3F;
        for (int i = 1; i < width; i++)
            length = length << 8 | bytes[i];
        scanner->at += FS_MIN(length + width, (uint64_t)(scanner->end - scanner->at));
    }
}

// It ends at a blank line. Each component's name takes a line, blank if it has none.
static void pass_metadata(fs_scanner *scanner, int component_count)
{
    fs_scan_find_row(scanner);
    if (!fs_scan_accept(scanner, "METADATA"))
        return;
    for (fs_scan_pass_line(scanner); !fs_scan_at_line_end(scanner); fs_scan_pass_line(scanner))
        if (fs_scan_accept(scanner, "COMPONENT_NAMES"))
            for (int i = 0; i < component_count && scanner->at < scanner->end; i++)
                fs_scan_pass_line(scanner);
    fs_scan_find_row(scanner);
}

// The data start on the next line.
static fs_status pass_data(const legacy_reader *reader, fs_vtk_array *array, int64_t count)
{
    fs_scanner *scanner = reader->scanner;
    array->declared_at = scanner->at;
    array->encoding = reader->binary ? FS_VTK_BARE : FS_VTK_TEXT;
    if (!fs_scan_at_line_end(scanner))
        return FS_SCAN_EXPECTED(scanner, "the end of the line");
    fs_scan_pass_line(scanner);
    array->start = scanner->at;
    if (array->type.bytes == 0)
        pass_strings(reader, count);
    else if (reader->binary && count <= (scanner->end - scanner->at) / array->type.bytes)
        scanner->at += count * array->type.bytes;
    else if (reader->binary || fs_vtk_pass_words(scanner, count) < count)
        return fs_vtk_reject(reader->builder, array, "has too few values");
    array->end = scanner->at;
    pass_metadata(scanner, array->component_count);
    return FS_OK;
}

static fs_status scan_type(fs_scanner *scanner, fs_vtk_type *type)
{
    if (fs_vtk_accept_type(scanner, type) || fs_scan_accept(scanner, "string") ||
        fs_scan_accept(scanner, "utf8_string"))
        return FS_OK;
    return FS_SCAN_EXPECTED(scanner, "a type of number, such as double");
}

// A blank or another awkward byte is written as %20.
static fs_status scan_name(const legacy_reader *reader, fs_vtk_array *array)
{
    fs_scanner *scanner = reader->scanner;
    const char *at = fs_skip_blanks(scanner->at);
    FS_TRY(fs_scan_skip(scanner, 1, 0));
    char *name = FS_NEW(reader->builder->scratch, char, scanner->at - at + 1);
    FS_CHECK_MEMORY(reader->builder->scratch, scanner->error);
    array->name = name;
    for (; at < scanner->at; at++) {
        *name++ = *at;
        if (*at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            name[-1] = (char)strtol((const char[]){at[1], at[2], 0}, NULL, 16);
            at += 2;
        }
    }
    return FS_OK;
}

static fs_status read_typed_array(const legacy_reader *reader, fs_vtk_array *array, int64_t count)
{
    FS_TRY(scan_type(reader->scanner, &array->type));
    return pass_data(reader, array, count);
}

static fs_status read_points(legacy_reader *reader)
{
    int64_t count;
    FS_TRY(fs_scan_integer(reader->scanner, &FS_VTK_POINT_COUNT, &count));
    reader->piece->point_count = (fs_index)count;
    reader->piece->points = (fs_vtk_array){"POINTS", .component_count = 3};
    return read_typed_array(reader, &reader->piece->points, 3 * count);
}

// Version 5 has the start of each cell and then the last one's end.
static fs_status read_offsets_and_connectivity(legacy_reader *reader, int64_t count, int64_t length)
{
    fs_vtk_piece *piece = reader->piece;
    piece->cell_count = (fs_index)FS_MAX(count - 1, 0);
    FS_TRY(read_typed_array(reader, &piece->ends, count));
    FS_TRY(fs_vtk_decode(reader->builder, STORAGE, &piece->ends, count));
    if (count > 0 && fs_vtk_integer(&piece->ends, 0) != 0)
        return fs_vtk_reject(reader->builder, &piece->ends, "does not start at 0");
    if (count > 0)
        piece->ends.values += piece->ends.type.bytes;
    FS_TRY(fs_scan_expect(reader->scanner, "CONNECTIVITY"));
    return read_typed_array(reader, &piece->connectivity, length);
}

// Earlier versions have each cell's count of points before them.
static fs_status read_counted_cells(legacy_reader *reader, int64_t count, int64_t length)
{
    fs_builder *builder = reader->builder;
    fs_vtk_piece *piece = reader->piece;
    piece->cell_count = (fs_index)count;
    piece->lead = 1;
    FS_TRY(pass_data(reader, &piece->connectivity, length));
    FS_TRY(fs_vtk_decode(builder, STORAGE, &piece->connectivity, length));
    int64_t *ends = FS_NEW(builder->scratch, int64_t, FS_MIN(count, length)), end = 0, cell = 0;
    FS_CHECK_MEMORY(builder->scratch, builder->error);
    for (; cell < count && end < length; cell++) {
        const int64_t points = fs_vtk_integer(&piece->connectivity, end);
        ends[cell] = end += 1 + (points < 0 ? length : points);
    }
    piece->ends.values = (const unsigned char *)ends;
    piece->ends.type = (fs_vtk_type){FS_VTK_SIGNED, sizeof *ends};
    if (cell < count || end != length)
        return fs_vtk_reject(builder, &piece->connectivity, "does not agree with its counts");
    return FS_OK;
}

static fs_status read_cells(legacy_reader *reader)
{
    int64_t count, length;
    if (reader->piece->ends.name)
        return FS_SCAN_REJECT(reader->scanner, "CELLS is here twice\nKeep one mesh in each file.");
    FS_TRY(fs_scan_integer(reader->scanner, &FS_VTK_CELL_COUNT, &count));
    FS_TRY(fs_scan_integer(reader->scanner, &LENGTH, &length));
    reader->piece->ends = (fs_vtk_array){"OFFSETS"};
    reader->piece->connectivity = (fs_vtk_array){"CELLS", .type = INT32};
    fs_scanner ahead = *reader->scanner;
    fs_scan_pass_line(&ahead);
    if (!reader->binary)
        fs_scan_find_row(&ahead);
    if (!fs_scan_accept(&ahead, "OFFSETS"))
        return read_counted_cells(reader, count, length);
    *reader->scanner = ahead;
    return read_offsets_and_connectivity(reader, count, length);
}

// The count behind a keyword that repeats an earlier one.
static fs_status expect_count(fs_scanner *scanner, const char *name, fs_index count)
{
    int64_t given;
    return fs_scan_integer(scanner, &(fs_field){name, count, count, false}, &given);
}

static fs_status read_cell_types(legacy_reader *reader)
{
    fs_vtk_piece *piece = reader->piece;
    FS_TRY(expect_count(reader->scanner, "the count of cells", piece->cell_count));
    piece->types = (fs_vtk_array){"CELL_TYPES", .type = INT32};
    return pass_data(reader, &piece->types, piece->cell_count);
}

static fs_status begin_data(legacy_reader *reader, fs_vtk_arrays *data, const char *name,
                            fs_index count)
{
    reader->data = data;
    reader->tuple_count = count;
    FS_TRY(expect_count(reader->scanner, name, count));
    return fs_scan_next_row(reader->scanner);
}

static fs_status keep_array(const legacy_reader *reader, fs_vtk_array array, int64_t tuple_count)
{
    FS_TRY(pass_data(reader, &array, tuple_count * array.component_count));
    if (reader->data && tuple_count == reader->tuple_count)
        FS_APPEND(reader->builder->scratch, reader->builder->error, *reader->data, array);
    return FS_OK;
}

static fs_status scan_component_count(fs_scanner *scanner, fs_vtk_array *array)
{
    int64_t count;
    FS_TRY(fs_scan_integer(scanner, &FS_VTK_COMPONENT_COUNT, &count));
    array->component_count = (int)count;
    return FS_OK;
}

static fs_status read_field(const legacy_reader *reader)
{
    fs_scanner *scanner = reader->scanner;
    int64_t count, tuple_count;
    FS_TRY(fs_scan_skip(scanner, 1, 0));
    FS_TRY(fs_scan_integer(scanner, &LENGTH, &count));
    FS_TRY(fs_scan_next_row(scanner));
    for (; count > 0; count--) {
        fs_vtk_array array = {0};
        FS_TRY(scan_name(reader, &array));
        FS_TRY(scan_component_count(scanner, &array));
        FS_TRY(fs_scan_integer(scanner, &LENGTH, &tuple_count));
        FS_TRY(scan_type(scanner, &array.type));
        FS_TRY(keep_array(reader, array, tuple_count));
    }
    return FS_OK;
}

static fs_status read_scalars(const legacy_reader *reader)
{
    fs_scanner *scanner = reader->scanner;
    fs_vtk_array array = {.component_count = 1};
    FS_TRY(scan_name(reader, &array));
    FS_TRY(scan_type(scanner, &array.type));
    if (!fs_scan_at_line_end(scanner))
        FS_TRY(scan_component_count(scanner, &array));
    FS_TRY(fs_scan_next_row(scanner));
    FS_TRY(fs_scan_expect(scanner, "LOOKUP_TABLE"));
    fs_scan_ignore_line(scanner);
    return keep_array(reader, array, reader->tuple_count);
}

static fs_status pass_lookup_table(const legacy_reader *reader)
{
    fs_vtk_array array = {.type = BYTE};
    int64_t count;
    FS_TRY(scan_name(reader, &array));
    FS_TRY(fs_scan_integer(reader->scanner, &LENGTH, &count));
    return pass_data(reader, &array, 4 * count);
}

static fs_status read_attribute(const legacy_reader *reader)
{
    static const struct {
        const char *keyword;
        int component_count; // 0: it follows the name
    } KINDS[] = {{"VECTORS", 3},    {"NORMALS", 3},          {"TENSORS", 9},
                 {"TENSORS6", 6},   {"GLOBAL_IDS", 1},       {"PEDIGREE_IDS", 1},
                 {"EDGE_FLAGS", 1}, {"TEXTURE_COORDINATES"}, {"COLOR_SCALARS"}};
    fs_scanner *scanner = reader->scanner;
    size_t kind = 0;
    while (!fs_scan_accept(scanner, KINDS[kind].keyword))
        if (++kind == sizeof KINDS / sizeof *KINDS)
            return FS_SCAN_EXPECTED(scanner, "a keyword, such as CELLS");
    fs_vtk_array array = {.component_count = KINDS[kind].component_count};
    FS_TRY(scan_name(reader, &array));
    if (array.component_count == 0)
        FS_TRY(scan_component_count(scanner, &array));
    if (!fs_scan_at_line_end(scanner)) {
        FS_TRY(scan_type(scanner, &array.type));
        return keep_array(reader, array, reader->tuple_count);
    }
    array.type = BYTE; // colours, which are reals in text
    return pass_data(reader, &array, reader->tuple_count * array.component_count);
}

static fs_status read_section(legacy_reader *reader)
{
    fs_scanner *scanner = reader->scanner;
    fs_vtk_piece *piece = reader->piece;
    if (fs_scan_accept(scanner, "POINTS"))
        return read_points(reader);
    if (fs_scan_accept(scanner, "CELLS"))
        return read_cells(reader);
    if (fs_scan_accept(scanner, "CELL_TYPES"))
        return read_cell_types(reader);
    if (fs_scan_accept(scanner, "POINT_DATA"))
        return begin_data(reader, &piece->point_data, "the count of points", piece->point_count);
    if (fs_scan_accept(scanner, "CELL_DATA"))
        return begin_data(reader, &piece->cell_data, "the count of cells", piece->cell_count);
    if (fs_scan_accept(scanner, "FIELD"))
        return read_field(reader);
    if (fs_scan_accept(scanner, "SCALARS"))
        return read_scalars(reader);
    return fs_scan_accept(scanner, "LOOKUP_TABLE") ? pass_lookup_table(reader)
                                                   : read_attribute(reader);
}

// The mark is a comment to the scanner, which has passed it.
static const char *find_mark(const fs_file *file)
{
    return fs_find_in_bytes(file->bytes, FS_MIN(file->size, (size_t)64), MARK);
}

static fs_status read_header(legacy_reader *reader)
{
    fs_scanner *scanner = reader->scanner;
    scanner->at = find_mark(scanner->file);
    fs_scan_pass_line(scanner);
    fs_scan_pass_row(scanner); // the title
    reader->binary = fs_scan_accept(scanner, "BINARY");
    if (!reader->binary)
        FS_TRY(fs_scan_expect(scanner, "ASCII"));
    reader->builder->mesh->format = reader->binary ? "VTK binary" : "VTK text";
    FS_TRY(fs_scan_next_row(scanner));
    FS_TRY(fs_scan_expect(scanner, "DATASET"));
    if (!fs_scan_accept(scanner, "UNSTRUCTURED_GRID"))
        return FS_SCAN_REJECT(scanner,
                              "this data set is no UNSTRUCTURED_GRID\n"
                              "Save an unstructured grid of solids, not a surface or an image.");
    return fs_scan_next_row(scanner);
}

bool fs_vtk_recognise(fs_scanner scanner)
{
    return find_mark(scanner.file);
}

fs_status fs_vtk_read(fs_builder *builder)
{
    fs_vtk_grid *grid = FS_NEW(builder->scratch, fs_vtk_grid, 1);
    fs_vtk_piece *piece = FS_NEW(builder->scratch, fs_vtk_piece, 1);
    FS_CHECK_MEMORY(builder->scratch, builder->error);
    *grid = (fs_vtk_grid){builder, STORAGE, {piece, 1}};
    legacy_reader reader = {builder, &builder->scanner, piece};
    FS_TRY(read_header(&reader));
    while (reader.scanner->at < reader.scanner->end)
        FS_TRY(read_section(&reader));
    return fs_vtk_queue(grid);
}
