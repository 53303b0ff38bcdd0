// VTK's XML format for unstructured grids, with the arrays appended as they lie in memory.
#include "mesh/write/grid.h"
#include "mesh/write/text.h"

#include <string.h>

enum { VTK_TETRA = 10, VTK_QUADRATIC_TETRA = 24 };

typedef struct {
    const char *name;
    size_t size;
} number_type;

static const number_type FLOAT64 = {"Float64", 8}, INT64 = {"Int64", 8}, INT32 = {"Int32", 4},
                         UINT8 = {"UInt8", 1};

typedef struct {
    const char *name;
    number_type type;
    fs_field_location location;
    int components;
    const void *values;
    const char *const *component_names;
    bool flat; // VTK wants the cells' points as one list, not in rows
} data_array;

// The header is written array by array, and lists them for the data behind it.
typedef struct {
    const fs_grid *grid;
    fs_output *output;
    fs_error *error;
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
    return row_size(array) *
           (array->location == FS_ON_CELLS ? grid->cell_count : grid->point_count);
}

static fs_status put(const vtu_file *file, const char *text)
{
    return fs_write_text(file->output, file->error, "%s", text);
}

static fs_status declare(vtu_file *file, data_array array)
{
    FS_TRY(fs_write_text(file->output, file->error,
                         "<DataArray Name=\"%s\" type=\"%s\" NumberOfComponents=\"%d\"", array.name,
                         array.type.name, array.flat ? 1 : array.components));
    for (int i = 0; array.component_names && i < array.components; i++)
        FS_TRY(fs_write_text(file->output, file->error, " ComponentName%d=\"%s\"", i,
                             array.component_names[i]));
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

static fs_status declare_data(vtu_file *file)
{
    const fs_grid *grid = file->grid;
    FS_TRY(put(file, "<PointData"));
    FS_TRY(mark_active(file, "Vectors", 3));
    FS_TRY(mark_active(file, "Scalars", 1));
    FS_TRY(put(file, ">\n"));
    FS_TRY(declare_fields(file, false));
    FS_TRY(declare_list(file, "node_id", INT64, FS_ON_NODES, grid->node_ids));
    FS_TRY(put(file, "</PointData>\n<CellData>\n"));
    FS_TRY(declare_fields(file, true));
    FS_TRY(declare_list(file, "element_id", INT64, FS_ON_CELLS, grid->cell_ids));
    if (grid->cell_materials)
        FS_TRY(declare_list(file, "material", INT32, FS_ON_CELLS, grid->cell_materials));
    return put(file, "</CellData>\n");
}

static fs_status declare_geometry(fs_pool *pool, vtu_file *file)
{
    const fs_grid *grid = file->grid;
    fs_index *ends = FS_NEW(pool, fs_index, grid->cell_count);
    uint8_t *types = FS_NEW(pool, uint8_t, grid->cell_count);
    FS_CHECK_MEMORY(pool, file->error);
    for (fs_index cell = 0; cell < grid->cell_count; cell++)
        ends[cell] = (cell + 1) * grid->points_per_cell;
    memset(types, grid->points_per_cell == 4 ? VTK_TETRA : VTK_QUADRATIC_TETRA, grid->cell_count);

    FS_TRY(put(file, "<Points>\n"));
    FS_TRY(
        declare(file, (data_array){"Points", FLOAT64, FS_ON_NODES, 3, .values = grid->positions}));
    FS_TRY(put(file, "</Points>\n<Cells>\n"));
    FS_TRY(declare(file, (data_array){"connectivity", INT32, FS_ON_CELLS, grid->points_per_cell,
                                      grid->cell_points, .flat = true}));
    FS_TRY(declare_list(file, "offsets", INT32, FS_ON_CELLS, ends));
    FS_TRY(declare_list(file, "types", UINT8, FS_ON_CELLS, types));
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

fs_status fs_write_vtu(const fs_grid *grid, fs_output *output, fs_error *error)
{
    enum { ARRAYS_BESIDE_FIELDS = 7 };
    FS_SCRATCH(scratch);
    vtu_file file = {grid, output, error,
                     .arrays =
                         FS_NEW(&scratch, data_array, grid->field_count + ARRAYS_BESIDE_FIELDS)};
    FS_CHECK_MEMORY(&scratch, error);

    FS_TRY(fs_write_text(output, error,
                         "<?xml version=\"1.0\"?>\n"
                         "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"%s\" "
                         "header_type=\"UInt64\">\n"
                         "<UnstructuredGrid>\n"
                         "<Piece NumberOfPoints=\"%d\" NumberOfCells=\"%d\">\n",
                         __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "LittleEndian" : "BigEndian",
                         grid->point_count, grid->cell_count));
    FS_TRY(declare_data(&file));
    FS_TRY(declare_geometry(&scratch, &file));
    FS_TRY(put(&file, "</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_"));
    for (int i = 0; i < file.array_count; i++)
        FS_TRY(append(&file, &file.arrays[i]));
    return put(&file, "\n</AppendedData>\n</VTKFile>\n");
}
