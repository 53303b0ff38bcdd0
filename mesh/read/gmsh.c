// The sections of a Gmsh file, its header, its names and its element types.
#include "mesh/read/gmsh.h"

#include "mesh/read/formats.h"

#include <stdlib.h>

#define CONVERT "Convert it: gmsh FILE -save -format msh41 -o new.msh"

enum { LONGEST_SECTION_NAME = 100 };

// clang-format off
static const fs_gmsh_type TYPES[] = {
    [15] = {FS_POINT, 1},
    [1] = {FS_LINE, 2}, [8] = {FS_LINE, 3}, [26] = {FS_LINE, 4}, [27] = {FS_LINE, 5},
    [28] = {FS_LINE, 6},
    [2] = {FS_TRIANGLE, 3}, [9] = {FS_TRIANGLE, 6}, [20] = {FS_TRIANGLE, 9},
    [21] = {FS_TRIANGLE, 10}, [22] = {FS_TRIANGLE, 12}, [23] = {FS_TRIANGLE, 15},
    [24] = {FS_TRIANGLE, 15}, [25] = {FS_TRIANGLE, 21},
    [4] = {FS_TETRAHEDRON_4, 4}, [11] = {FS_TETRAHEDRON_10, 10},
    [3] = {FS_QUADRANGLE, 4}, [16] = {FS_QUADRANGLE, 8}, [10] = {FS_QUADRANGLE, 9},
    [36] = {FS_QUADRANGLE, 16}, [37] = {FS_QUADRANGLE, 25},
    [5] = {FS_HEXAHEDRON_8, 8}, [17] = {FS_HEXAHEDRON_20, 20}, [12] = {FS_HEXAHEDRON_20, 27},
    [6] = {FS_WEDGE_6, 6}, [18] = {FS_WEDGE_15, 15}, [13] = {FS_WEDGE_15, 18},
    [7] = {FS_PYRAMID_5, 5}, [19] = {FS_PYRAMID_13, 13}, [14] = {FS_PYRAMID_13, 14},
    [29] = {FS_HIGHER_SOLID, 20}, [30] = {FS_HIGHER_SOLID, 35}, [31] = {FS_HIGHER_SOLID, 56},
    [92] = {FS_HIGHER_SOLID, 64}, [93] = {FS_HIGHER_SOLID, 125},
};
// clang-format on

fs_gmsh_type fs_gmsh_type_of(int type)
{
    return TYPES[type];
}

fs_status fs_gmsh_scan_type(fs_scanner *scanner, int *type)
{
    static const fs_field TYPE = {"an element type", 1, INT32_MAX, false};
    int64_t number;
    FS_TRY(fs_scan_integer(scanner, &TYPE, &number));
    *type = (int)number;
    if ((size_t)number >= sizeof TYPES / sizeof *TYPES || TYPES[number].node_count == 0)
        return FS_SCAN_REJECT(scanner,
                              "elements of Gmsh's type %d cannot be solved\n"
                              "Mesh the volume with elements of order 1 or 2.",
                              *type);
    return FS_OK;
}

fs_status fs_gmsh_scan_cell_nodes(fs_scanner *scanner, fs_builder *builder, fs_index cell, int type)
{
    return fs_scan_cell_nodes(scanner, builder, cell, TYPES[type].shape, TYPES[type].node_count);
}

fs_status fs_gmsh_begin_data(fs_gmsh *gmsh)
{
    fs_scanner *scanner = gmsh->scanner;
    if (!gmsh->binary)
        return fs_scan_next_row(scanner);
    if (!fs_scan_at_line_end(scanner) || scanner->at == scanner->end)
        return FS_SCAN_EXPECTED(scanner, "the end of the line");
    if (scanner->at[-1] == '\r')
        return FS_SCAN_REJECT(scanner, "this binary file's line ends were changed to CRLF, which "
                                       "damages its numbers\nCopy it again, not as text.");
    scanner->at++;
    scanner->binary = true;
    return FS_OK;
}

// A binary file holds the integer 1 to show its byte order.
static fs_status read_byte_order(fs_scanner *scanner)
{
    scanner->big_endian = memcmp(scanner->at, "\0\0\0\1", 4) == 0;
    int64_t one;
    return fs_scan_integer(scanner, &(fs_field){"the mark of the byte order", 1, 1, false}, &one);
}

static fs_status read_format(fs_gmsh *gmsh)
{
    static const char *const NAMES[2][2] = {{"Gmsh 2.2 text", "Gmsh 2.2 binary"},
                                            {"Gmsh 4.1 text", "Gmsh 4.1 binary"}};
    fs_scanner *scanner = gmsh->scanner;
    if (gmsh->version != 0)
        return FS_SCAN_REJECT(scanner, "a second mesh starts here\nKeep one mesh in each file.");
    double version;
    int64_t binary, size_bytes;
    FS_TRY(fs_scan_next_row(scanner));
    FS_TRY(fs_scan_real(scanner, "the format's version", &version));
    if (version != 4.1 && !(version >= 2 && version <= 2.2))
        return FS_SCAN_REJECT(scanner, "this is Gmsh's format %.1f; only 2.2 and 4.1 are read\n%s",
                              version, CONVERT);
    FS_TRY(fs_scan_integer(scanner, &(fs_field){"the file type", 0, 1, false}, &binary));
    FS_TRY(fs_scan_integer(scanner, &(fs_field){"the data size", 4, 8, false}, &size_bytes));
    gmsh->version = (int)version;
    gmsh->binary = binary;
    gmsh->builder->mesh->format = NAMES[gmsh->version == 4][binary];
    if (binary && size_bytes != 8 && (size_bytes != 4 || gmsh->version == 2))
        return FS_SCAN_REJECT(scanner, "binary numbers of %d bytes are not read\nSave it as text.",
                              (int)size_bytes);
    scanner->size_bytes = gmsh->version == 2 ? FS_GMSH_INT_BYTES : (int)size_bytes;
    FS_TRY(fs_gmsh_begin_data(gmsh));
    return binary ? read_byte_order(scanner)
                  : fs_row_index_build(gmsh->builder->scratch, scanner, "$", &gmsh->builder->index);
}

static fs_status read_names(fs_gmsh *gmsh)
{
    fs_builder *builder = gmsh->builder;
    fs_scanner *scanner = gmsh->scanner;
    int64_t count;
    FS_TRY(fs_scan_next_row(scanner));
    FS_TRY(fs_scan_integer(scanner, &FS_GMSH_COUNT, &count));
    for (int64_t i = 0; i < count; i++) {
        int64_t dimension, tag;
        const char *name;
        FS_TRY(fs_scan_next_row(scanner));
        FS_TRY(fs_scan_integer(scanner, &FS_GMSH_DIMENSION, &dimension));
        FS_TRY(fs_scan_integer(scanner, &FS_GMSH_PHYSICAL_TAG, &tag));
        FS_TRY(fs_scan_name(scanner, &builder->mesh->pool, &name));
        if (*name)
            FS_APPEND(builder->scratch, builder->error, builder->group_names,
                      (fs_group_name){fs_tag_key((int)dimension, llabs(tag)), name});
    }
    return fs_scan_next_row(scanner);
}

static fs_status refuse_version_1(fs_gmsh *gmsh)
{
    return FS_SCAN_REJECT(gmsh->scanner,
                          "this is Gmsh's format 1.0; only 2.2 and 4.1 are read\n" CONVERT);
}

static fs_status refuse_missing_format(fs_gmsh *gmsh)
{
    return FS_SCAN_REJECT(gmsh->scanner, "$MeshFormat must come first\n" FS_TRUNCATED);
}

// A section of our own. It says that the blocks of nodes are the geometry's curves and faces,
// though the entities do not show it; and with 1, that this geometry is a CAD file's.
static fs_status read_sites_mark(fs_gmsh *gmsh)
{
    int64_t is_of_cad_file;
    fs_scan_find_row(gmsh->scanner);
    FS_TRY(fs_scan_integer(gmsh->scanner, &(fs_field){"0 or 1", 0, 1, false}, &is_of_cad_file));
    gmsh->entities.has_curve_ends = true;
    gmsh->builder->mesh->is_of_cad_file = is_of_cad_file;
    return FS_OK;
}

enum { ANY_VERSION = -1 };

static const struct {
    const char *name;
    int version;
    fs_status (*read)(fs_gmsh *gmsh);
} SECTIONS[] = {
    {"$MeshFormat", ANY_VERSION, read_format},
    {"$PhysicalNames", ANY_VERSION, read_names},
    {"$NOD", 0, refuse_version_1},
    {"$Nodes", 0, refuse_missing_format},
    {"$Nodes", 2, fs_gmsh2_read_nodes},
    {"$ParametricNodes", 2, fs_gmsh2_read_parametric_nodes},
    {"$Elements", 2, fs_gmsh2_read_elements},
    {"$Entities", 4, fs_gmsh4_read_entities},
    {"$PartitionedEntities", 4, fs_gmsh4_read_partitioned_entities},
    {"$Nodes", 4, fs_gmsh4_read_nodes},
    {"$Elements", 4, fs_gmsh4_read_elements},
    {"$FesolveSites", 4, read_sites_mark},
};

static fs_status skip_section(fs_scanner *scanner, const char *end_mark)
{
    for (;; scanner->at++) {
        const char *dollar = memchr(scanner->at, '$', (size_t)(scanner->end - scanner->at));
        scanner->at = dollar ? dollar : scanner->end;
        if (!dollar)
            return FS_SCAN_EXPECTED(scanner, end_mark);
        if (fs_scan_accept(scanner, end_mark))
            return FS_OK;
    }
}

static fs_status read_section(fs_gmsh *gmsh)
{
    fs_scanner *scanner = gmsh->scanner;
    const size_t length = fs_scan_word_length(scanner);
    if (*scanner->at != '$' || length > LONGEST_SECTION_NAME)
        return FS_SCAN_EXPECTED(scanner, "a section, such as $Nodes");
    char end_mark[LONGEST_SECTION_NAME + sizeof "End"] = "$End";
    memcpy(end_mark + strlen(end_mark), scanner->at + 1, length - 1);

    for (size_t i = 0; i < sizeof SECTIONS / sizeof *SECTIONS; i++) {
        if ((SECTIONS[i].version == ANY_VERSION || SECTIONS[i].version == gmsh->version) &&
            fs_scan_accept(scanner, SECTIONS[i].name)) {
            FS_TRY(SECTIONS[i].read(gmsh));
            scanner->binary = false;
            fs_scan_find_row(scanner);
            return fs_scan_expect(scanner, end_mark);
        }
    }
    return skip_section(scanner, end_mark);
}

bool fs_gmsh_recognise(fs_scanner scanner)
{
    return fs_scan_accept(&scanner, "$MeshFormat") || fs_scan_accept(&scanner, "$Comments") ||
           fs_scan_accept(&scanner, "$NOD");
}

fs_status fs_gmsh_read(fs_builder *builder)
{
    fs_gmsh gmsh = {.builder = builder, .scanner = &builder->scanner};
    builder->volume_remedy = "Mesh the volume with gmsh -3. If the model has physical groups, the "
                             "volume must be in one, or Gmsh does not save it.";
    builder->node_order = &FS_GMSH_ORDER;
    builder->names_are_materials = true;
    builder->empty_group_remedy = "Gmsh empties them if it saves all elements in format 2.2: use "
                                  "format 4.1, or select by place.";
    while (gmsh.scanner->at < gmsh.scanner->end) {
        FS_TRY(read_section(&gmsh));
        FS_TRY(fs_scan_next_row(gmsh.scanner));
    }
    gmsh.scanner->binary = gmsh.binary;
    return fs_gmsh4_group_blocks(&gmsh);
}
