// VTK's XML format for unstructured grids, with the arrays appended as they lie in memory.
#include "mesh/label.h"
#include "mesh/write/export.h"
#include "mesh/write/piece.h"
#include "mesh/write/text.h"

#include <string.h>

typedef struct {
    const char *name;
    size_t size;
    const char *attributes; // or NULL
} number_type;

static const number_type FLOAT64 = {"Float64", 8}, INT64 = {"Int64", 8}, INT32 = {"Int32", 4},
                         UINT8 = {"UInt8", 1}, GLOBAL_ID = {"Int64", 8, " IdType=\"1\""};

typedef struct {
    const char *name;
    number_type type;
    fs_field_location location;
    int components;
    const void *values;
    const char *const *component_names;
    size_t length; // of a list that has no row for each point or cell
} data_array;

typedef struct {
    const fs_index *points;
    fs_index *ends;
    uint8_t *types;
} cell_lists;

// The header is written array by array, and lists them for the data behind it.
typedef struct {
    const fs_grid *grid;
    fs_output *output;
    fs_error *error;
    bool lists_pieces; // so it declares arrays without data, and its tags start with P
    int group_count;
    const data_array *groups;
    data_array *arrays;
    int array_count;
    size_t data_size;
} vtu_file;

static size_t row_size(const data_array *array)
{
    return array->type.size * (size_t)array->components;
}

static size_t array_size(const fs_grid *grid, const data_array *array)
{
    if (array->length > 0)
        return row_size(array) * array->length;
    return row_size(array) *
           (array->location == FS_ON_CELLS ? grid->cell_count : grid->point_count);
}

static fs_status put(const vtu_file *file, const char *text)
{
    return fs_write_text(file->output, file->error, "%s", text);
}

// As in put_tag(file, "</", "Points>").
static fs_status put_tag(const vtu_file *file, const char *bracket, const char *rest)
{
    return fs_write_text(file->output, file->error, "%s%s%s", bracket,
                         file->lists_pieces ? "P" : "", rest);
}

static fs_status declare(vtu_file *file, data_array array)
{
    FS_TRY(put_tag(file, "<", "DataArray Name=\""));
    fs_write_xml_attribute(file->output, array.name);
    FS_TRY(fs_write_text(file->output, file->error, "\" type=\"%s\" NumberOfComponents=\"%d\"%s",
                         array.type.name, array.components,
                         array.type.attributes ? array.type.attributes : ""));
    for (int i = 0; array.component_names && i < array.components; i++)
        FS_TRY(fs_write_text(file->output, file->error, " ComponentName%d=\"%s\"", i,
                             array.component_names[i]));
    if (file->lists_pieces)
        return put(file, "/>\n");
    FS_TRY(fs_write_text(file->output, file->error, " format=\"appended\" offset=\"%zu\"/>\n",
                         file->data_size));
    file->arrays[file->array_count++] = array;
    file->data_size += sizeof(uint64_t) + array_size(file->grid, &array);
    return FS_OK;
}

static fs_status declare_list(vtu_file *file, const char *name, number_type type,
                              fs_field_location location, const void *values)
{
    return declare(file, (data_array){name, type, location, 1, .values = values});
}

static fs_status declare_fields(vtu_file *file, bool on_cells)
{
    for (int i = 0; i < file->grid->field_count; i++) {
        const fs_field *field = &file->grid->fields[i];
        if ((field->location == FS_ON_CELLS) == on_cells)
            FS_TRY(declare(file, (data_array){field->name, FLOAT64, field->location,
                                              field->component_count, field->values,
                                              .component_names = field->component_names}));
    }
    return FS_OK;
}

// Makes the first field of this size the active one of its kind.
static fs_status mark_active(const vtu_file *file, const char *kind, int components)
{
    for (int i = 0; i < file->grid->field_count; i++) {
        const fs_field *field = &file->grid->fields[i];
        if (field->location != FS_ON_CELLS && field->component_count == components)
            return fs_write_text(file->output, file->error, " %s=\"%s\"", kind, field->name);
    }
    return FS_OK;
}

static fs_status declare_data_and_points(vtu_file *file)
{
    const fs_grid *grid = file->grid;
    FS_TRY(put_tag(file, "<", "PointData"));
    FS_TRY(mark_active(file, "Vectors", 3));
    FS_TRY(mark_active(file, "Scalars", 1));
    FS_TRY(put(file, grid->whole ? " GlobalIds=\"point_index\">\n" : ">\n"));
    FS_TRY(declare_fields(file, false));
    FS_TRY(declare_list(file, "node_id", INT64, FS_ON_NODES, grid->node_ids));
    if (grid->whole)
        FS_TRY(declare_list(file, "point_index", GLOBAL_ID, FS_ON_POINTS, grid->whole_points));
    FS_TRY(put_tag(file, "</", "PointData>\n"));
    FS_TRY(put_tag(file, "<", "CellData>\n"));
    FS_TRY(declare_fields(file, true));
    FS_TRY(declare_list(file, "element_id", INT64, FS_ON_CELLS, grid->cell_ids));
    if (grid->cell_materials)
        FS_TRY(declare_list(file, "material", INT32, FS_ON_CELLS, grid->cell_materials));
    for (int i = 0; i < file->group_count; i++)
        FS_TRY(declare(file, file->groups[i]));
    FS_TRY(put_tag(file, "</", "CellData>\n"));
    FS_TRY(put_tag(file, "<", "Points>\n"));
    FS_TRY(
        declare(file, (data_array){"Points", FLOAT64, FS_ON_NODES, 3, .values = grid->positions}));
    return put_tag(file, "</", "Points>\n");
}

static fs_status declare_cells(vtu_file *file, cell_lists cells)
{
    const fs_grid *grid = file->grid;
    FS_TRY(put(file, "<Cells>\n"));
    FS_TRY(declare(file, (data_array){"connectivity", INT32, FS_ON_CELLS, 1, cells.points,
                                      .length = (size_t)cells.ends[grid->cell_count - 1]}));
    FS_TRY(declare_list(file, "offsets", INT32, FS_ON_CELLS, cells.ends));
    FS_TRY(declare_list(file, "types", UINT8, FS_ON_CELLS, cells.types));
    return put(file, "</Cells>\n");
}

static fs_status append(const vtu_file *file, const data_array *array)
{
    FS_SCRATCH(scratch);
    const fs_grid *grid = file->grid;
    const uint64_t size = array_size(grid, array);
    const size_t row = row_size(array);
    const size_t repeats =
        array->location == FS_ON_NODES ? grid->point_count - grid->node_count : 0;
    char *repeated = fs_allocate(&scratch, repeats, row);
    FS_CHECK_MEMORY(&scratch, file->error);
    for (size_t i = 0; i < repeats; i++)
        memcpy(repeated + i * row, (const char *)array->values + grid->repeated_nodes[i] * row,
               row);

    fs_output_write(file->output, &size, sizeof size);
    fs_output_write(file->output, array->values, size - repeats * row);
    fs_output_write(file->output, repeated, repeats * row);
    return FS_OK;
}

static fs_status put_start(const vtu_file *file, const char *type)
{
    return fs_write_text(
        file->output, file->error,
        "<?xml version=\"1.0\"?>\n"
        "<VTKFile type=\"%s\" version=\"1.0\" byte_order=\"%s\" "
        "header_type=\"UInt64\">\n<%s>\n",
        type, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "LittleEndian" : "BigEndian", type);
}

static fs_status write_file(vtu_file file, cell_lists cells)
{
    enum { OTHER_ARRAYS = 8 };
    FS_SCRATCH(scratch);
    const fs_grid *grid = file.grid;
    file.arrays = FS_NEW(&scratch, data_array, grid->field_count + file.group_count + OTHER_ARRAYS);
    FS_CHECK_MEMORY(&scratch, file.error);

    FS_TRY(put_start(&file, "UnstructuredGrid"));
    if (grid->label_name)
        FS_TRY(fs_write_text(
            file.output, file.error,
            "<FieldData>\n<DataArray Name=\"%s\" type=\"Float64\" NumberOfTuples=\"1\" "
            "format=\"ascii\">%.17g</DataArray>\n</FieldData>\n",
            grid->label_name, grid->label));
    FS_TRY(fs_write_text(file.output, file.error,
                         "<Piece NumberOfPoints=\"%d\" NumberOfCells=\"%d\">\n", grid->point_count,
                         grid->cell_count));
    FS_TRY(declare_data_and_points(&file));
    FS_TRY(declare_cells(&file, cells));
    FS_TRY(put(&file, "</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_"));
    for (int i = 0; i < file.array_count; i++)
        FS_TRY(append(&file, &file.arrays[i]));
    return put(&file, "\n</AppendedData>\n</VTKFile>\n");
}

// Gives the table's first `count` cells their ends and types, from cell `first` on. Returns whether
// the table is VTK's list of their points as it stands.
static bool list_cells(cell_lists cells, fs_index first, fs_cell_table table, fs_index count)
{
    fs_index end = first > 0 ? cells.ends[first - 1] : 0;
    bool is_as_listed = true;
    for (fs_index row = 0; row < count; row++) {
        const int points = fs_count_cell_nodes(table, row);
        cells.ends[first + row] = end += points;
        cells.types[first + row] = FS_CELL_CODES[table.dimension][points].vtk;
        is_as_listed &= points == table.width && !FS_VTK_ORDER.places[points];
    }
    return is_as_listed;
}

// Lists the points of cells that have their ends.
static void list_points(cell_lists cells, fs_index first, fs_cell_table table, fs_index count,
                        fs_index points[])
{
    for (fs_index row = 0; row < count; row++)
        fs_order_cell_nodes(table, row, &FS_VTK_ORDER,
                            points + (first + row > 0 ? cells.ends[first + row - 1] : 0));
}

fs_status fs_write_vtu(const fs_grid *grid, fs_output *output, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index count = grid->cell_count;
    cell_lists cells = {grid->cell_points, FS_NEW(&scratch, fs_index, count),
                        FS_NEW(&scratch, uint8_t, count)};
    FS_CHECK_MEMORY(&scratch, error);
    if (!list_cells(cells, 0, fs_grid_cells(grid), count)) {
        fs_index *points = FS_NEW(&scratch, fs_index, cells.ends[count - 1]);
        FS_CHECK_MEMORY(&scratch, error);
        list_points(cells, 0, fs_grid_cells(grid), count, points);
        cells.points = points;
    }
    return write_file((vtu_file){grid, output, error}, cells);
}

fs_status fs_write_pvtu(const fs_grid *piece, fs_piece_names names, fs_output *output,
                        fs_error *error)
{
    vtu_file file = {piece, output, error, .lists_pieces = true};
    FS_TRY(put_start(&file, "PUnstructuredGrid"));
    FS_TRY(declare_data_and_points(&file));
    for (int number = 0; number < names.count; number++) {
        FS_TRY(put(&file, "<Piece Source=\""));
        fs_write_xml_attribute(output, names.folder);
        FS_TRY(fs_write_text(output, error, "/%d", number));
        fs_write_xml_attribute(output, names.ending);
        FS_TRY(put(&file, "\"/>\n"));
    }
    return put(&file, "</PUnstructuredGrid>\n</VTKFile>\n");
}

// The members of the groups of faces, edges and nodes follow the elements as cells of their own.
// Each group is an array "group:NAME" that is 1 at its cells.
static fs_status list_groups(fs_pool *pool, const fs_export *export, fs_index *points,
                             cell_lists cells, vtu_file *file)
{
    data_array *arrays = FS_NEW(pool, data_array, export->group_count);
    FS_CHECK_MEMORY(pool, file->error);
    file->groups = arrays;
    fs_index cell = export->mesh.element_count;
    const char *last_name = NULL;
    uint8_t *marks = NULL;
    for (int g = 0; g < export->group_count; g++) {
        const fs_export_group *group = &export->groups[g];
        if (group->material != 0)
            continue;
        if (!last_name || strcmp(last_name, group->name) != 0) {
            marks = FS_NEW(pool, uint8_t, file->grid->cell_count);
            arrays[file->group_count++] = (data_array){fs_format(pool, "group:%s", group->name),
                                                       UINT8, FS_ON_CELLS, 1, marks};
            FS_CHECK_MEMORY(pool, file->error);
        }
        last_name = group->name;
        for (fs_index i = 0; i < group->count; i++)
            marks[group->dimension == 3 ? group->members[i] : cell + i] = 1;
        if (group->dimension == 3)
            continue;
        const fs_cell_table table = fs_table_of_members(export, group);
        list_cells(cells, cell, table, group->count);
        list_points(cells, cell, table, group->count, points);
        cell += group->count;
    }
    return FS_OK;
}

fs_status fs_export_vtu(const fs_export *export, fs_output *output, fs_warnings *warnings,
                        fs_error *error)
{
    (void)warnings;
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = &export->mesh;
    const size_t elements = (size_t)mesh->element_count;
    size_t count = elements, length = elements * mesh->nodes_per_element;
    for (int i = 0; i < export->group_count; i++) {
        const size_t members = export->groups[i].dimension < 3 ? export->groups[i].count : 0;
        count += members;
        length += members * export->groups[i].width;
    }
    if (length > INT32_MAX || count * export->group_count > INT32_MAX)
        return FS_REJECT(error, fs_mesh_location(mesh),
                         "the groups would take more than 2 GB in a VTU file\n"
                         "Convert the mesh to Gmsh's format.");
    fs_index *points = FS_NEW(&scratch, fs_index, length);
    int64_t *ids = FS_NEW(&scratch, int64_t, count);
    fs_index *materials = mesh->material_numbers ? FS_NEW(&scratch, fs_index, count) : NULL;
    const cell_lists cells = {points, FS_NEW(&scratch, fs_index, count),
                              FS_NEW(&scratch, uint8_t, count)};
    FS_CHECK_MEMORY(&scratch, error);
    list_cells(cells, 0, fs_table_of_elements(mesh), mesh->element_count);
    list_points(cells, 0, fs_table_of_elements(mesh), mesh->element_count, points);
    if (materials)
        memcpy(materials, mesh->material_numbers, elements * sizeof *materials);
    for (size_t i = 0; i < count; i++)
        ids[i] =
            i < elements ? mesh->element_ids[i] : export->first_spare_id + (int64_t)(i - elements);

    const fs_grid grid = {.node_count = mesh->node_count,
                          .point_count = mesh->node_count,
                          .positions = mesh->positions,
                          .node_ids = mesh->node_ids,
                          .cell_count = (fs_index)count,
                          .cell_ids = ids,
                          .cell_materials = materials};
    vtu_file file = {&grid, output, error};
    FS_TRY(list_groups(&scratch, export, points, cells, &file));
    return write_file(file, cells);
}
