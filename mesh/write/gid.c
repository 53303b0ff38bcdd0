// GiD's text files for post-processing: NAME.post.msh and NAME.post.res.
//
// GiD holds ids from 1 to 2^31 - 1, and one value for each node. So a repeated point becomes a node
// of its own, and ids that do not fit give way to a count from 1 and are written as a result.
#include "base/printable.h"
#include "mesh/write/piece.h"
#include "mesh/write/text.h"

#include <string.h>

enum { RESULT_DIGITS = 9, DIGITS_WITH_OFFSET = 15 };

typedef struct {
    const fs_grid *grid;
    bool keeps_node_ids, keeps_cell_ids;
    const fs_index *cells; // of the block being written
    const fs_field *field; // being written
    unsigned shapes;       // a bit for each that the grid has
    int shape;             // of the cells whose values are being written
} gid_rows;

static bool all_fit(const int64_t ids[], fs_index count)
{
    bool fit = true;
    for (fs_index i = 0; i < count; i++)
        fit &= ids[i] >= 1 && ids[i] <= INT32_MAX;
    return fit;
}

// GiD joins pieces by their ids, so those are the whole grid's.
static const fs_grid *whole_of(const fs_grid *grid)
{
    return grid->whole ? grid->whole : grid;
}

static fs_index whole_point(const fs_grid *grid, fs_index point)
{
    return grid->whole ? (fs_index)grid->whole_points[point] : point;
}

static gid_rows choose_ids(const fs_grid *grid)
{
    const fs_grid *whole = whole_of(grid);
    const fs_index repeats = whole->point_count - whole->node_count;
    return (gid_rows){.grid = grid,
                      .keeps_node_ids = all_fit(whole->node_ids, whole->node_count) &&
                                        whole->largest_node_id <= INT32_MAX - repeats,
                      .keeps_cell_ids = all_fit(whole->cell_ids, whole->cell_count)};
}

static int64_t point_id(const gid_rows *rows, fs_index own_point)
{
    const fs_grid *whole = whole_of(rows->grid);
    const fs_index point = whole_point(rows->grid, own_point);
    if (!rows->keeps_node_ids)
        return point + 1;
    return point < whole->node_count ? whole->node_ids[point]
                                     : whole->largest_node_id + 1 + (point - whole->node_count);
}

static int64_t cell_id(const gid_rows *rows, fs_index cell)
{
    const fs_grid *grid = rows->grid;
    return rows->keeps_cell_ids ? grid->cell_ids[cell] : grid->first_whole_cell + cell + 1;
}

static char *put_coordinates(const void *context, fs_index point, char *text)
{
    const gid_rows *rows = context;
    const fs_vector3 position = rows->grid->positions[fs_grid_node(rows->grid, point)];
    text = fs_put_integer(text, point_id(rows, point));
    for (int axis = 0; axis < 3; axis++)
        text = fs_put_real(text, fs_component(position, axis), FS_ROUND_TRIP_DIGITS);
    return text;
}

static char *put_element(const void *context, fs_index row, char *text)
{
    const gid_rows *rows = context;
    const fs_grid *grid = rows->grid;
    const fs_index cell = rows->cells[row];
    text = fs_put_integer(text, cell_id(rows, cell));
    fs_index points[FS_MAX_NODES_PER_ELEMENT];
    const int count = fs_order_cell_nodes(fs_grid_cells(grid), cell, &FS_GID_ORDER, points);
    for (int a = 0; a < count; a++)
        text = fs_put_integer(text, point_id(rows, points[a]));
    return fs_put_integer(text, grid->cell_materials[cell]);
}

static fs_status write_unit(const char *unit, fs_output *output, fs_error *error)
{
    return unit ? fs_write_text(output, error, "Unit \"%s\"\n", unit) : FS_OK;
}

// The first block of a file has all coordinates.
static fs_status write_block(gid_rows rows, const char *name, fs_cell_block block, bool is_first,
                             fs_output *output, fs_error *error)
{
    FS_TRY(fs_write_text(output, error, "MESH \"%s\" dimension 3 ElemType %s Nnode %d\n",
                         fs_gid_quotable(name).text, FS_CELL_CODES[3][block.node_count].gid,
                         block.node_count));
    FS_TRY(write_unit(rows.grid->length_unit, output, error));
    FS_TRY(fs_write_text(output, error, "Coordinates\n"));
    if (is_first)
        FS_TRY(fs_write_rows(output, rows.grid->point_count, 4, put_coordinates, &rows, error));
    FS_TRY(fs_write_text(output, error, "End Coordinates\nElements\n"));
    rows.cells = block.rows;
    FS_TRY(fs_write_rows(output, block.count, block.node_count + 2, put_element, &rows, error));
    return fs_write_text(output, error, "End Elements\n");
}

fs_status fs_write_gid_mesh(const fs_grid *grid, fs_output *output, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_lists materials = {grid->cell_count, .items = grid->cell_materials, .length = 1};
    fs_lists cells;
    FS_TRY(fs_lists_transpose(&scratch, &materials, grid->material_count + 1, &cells, NULL, error));

    const gid_rows rows = choose_ids(grid);
    FS_TRY(fs_write_text(output, error, "# encoding utf-8\n"));
    for (int material = 1; material <= grid->material_count; material++) {
        const fs_index first = cells.start[material], count = cells.start[material + 1] - first;
        fs_cell_blocks sorted;
        FS_TRY(fs_sort_into_blocks(&scratch, fs_grid_cells(grid), cells.items + first, count,
                                   &sorted, error));
        for (int b = 0; b < sorted.count; b++)
            FS_TRY(write_block(rows, grid->material_names[material - 1], sorted.blocks[b],
                               first == 0 && b == 0, output, error));
    }
    return FS_OK;
}

// GiD keeps values on elements at a set of Gauss points for each shape.
static const struct {
    const char *shape, *set;
} CENTRES[] = {{"Tetrahedra", "centre"},
               {"Hexahedra", "centre of hexahedra"},
               {"Prism", "centre of wedges"},
               {"Pyramid", "centre of pyramids"}};
enum { SHAPE_COUNT = sizeof CENTRES / sizeof *CENTRES };

static bool has_shape(const fs_grid *grid, fs_index cell, int shape)
{
    const int points = fs_count_cell_nodes(fs_grid_cells(grid), cell);
    return strcmp(FS_CELL_CODES[3][points].gid, CENTRES[shape].shape) == 0;
}

// A bit for each shape that the grid has.
static unsigned find_shapes(const fs_grid *grid)
{
    unsigned shapes = 0;
    for (fs_index cell = 0; cell < grid->cell_count; cell++) {
        int shape = 0;
        while (!has_shape(grid, cell, shape))
            shape++;
        shapes |= 1U << shape;
    }
    return shapes;
}

static bool is_passed_over(const gid_rows *rows, fs_index row)
{
    return rows->field->location == FS_ON_CELLS && !has_shape(rows->grid, row, rows->shape);
}

static char *put_values(const void *context, fs_index row, char *text)
{
    const gid_rows *rows = context;
    const fs_field *field = rows->field;
    const size_t source = field->location == FS_ON_NODES ? fs_grid_node(rows->grid, row) : row;
    if (isnan(field->values[source * field->component_count]) || is_passed_over(rows, row))
        return text;
    text = fs_put_integer(text, field->location == FS_ON_CELLS ? cell_id(rows, row)
                                                               : point_id(rows, row));
    for (int i = 0; i < field->component_count; i++)
        text = fs_put_real(text, field->values[source * field->component_count + i],
                           field->has_offset ? DIGITS_WITH_OFFSET : RESULT_DIGITS);
    return text;
}

static char *put_given_id(const void *context, fs_index row, char *text)
{
    const gid_rows *rows = context;
    const fs_grid *grid = rows->grid;
    const bool on_cells = rows->field->location == FS_ON_CELLS;
    if (is_passed_over(rows, row))
        return text;
    text = fs_put_integer(text, on_cells ? cell_id(rows, row) : point_id(rows, row));
    return fs_put_integer(text,
                          on_cells ? grid->cell_ids[row] : grid->node_ids[fs_grid_node(grid, row)]);
}

static fs_status write_values(gid_rows rows, const fs_field *field, fs_row_formatter *format,
                              fs_output *output, fs_error *error)
{
    const int components = field->component_count;
    const bool on_cells = field->location == FS_ON_CELLS;
    const char *step_name = rows.grid->step_name;
    FS_TRY(fs_write_text(output, error, "Result \"%s\" \"%s\" %.10g %s ", field->name,
                         fs_gid_quotable(step_name ? step_name : "fesolve").text,
                         step_name ? rows.grid->step : 1,
                         components == 1   ? "Scalar"
                         : components == 3 ? "Vector"
                                           : "Matrix"));
    FS_TRY(on_cells
               ? fs_write_text(output, error, "OnGaussPoints \"%s\"\n", CENTRES[rows.shape].set)
               : fs_write_text(output, error, "OnNodes\n"));
    for (int i = 0; field->component_names && i < components; i++)
        FS_TRY(fs_write_text(output, error, "%s \"%s\"%s", i == 0 ? "ComponentNames" : ",",
                             field->component_names[i], i == components - 1 ? "\n" : ""));
    FS_TRY(write_unit(field->unit, output, error));
    FS_TRY(fs_write_text(output, error, "Values\n"));
    rows.field = field;
    FS_TRY(fs_write_rows(output, on_cells ? rows.grid->cell_count : rows.grid->point_count,
                         1 + components, format, &rows, error));
    return fs_write_text(output, error, "End Values\n");
}

static fs_status write_result(gid_rows rows, const fs_field *field, fs_row_formatter *format,
                              fs_output *output, fs_error *error)
{
    if (field->location != FS_ON_CELLS)
        return write_values(rows, field, format, output, error);
    for (rows.shape = 0; rows.shape < SHAPE_COUNT; rows.shape++)
        if (rows.shapes >> rows.shape & 1)
            FS_TRY(write_values(rows, field, format, output, error));
    return FS_OK;
}

static fs_status write_start(unsigned shapes, fs_output *output, fs_error *error)
{
    FS_TRY(fs_write_text(output, error, "GiD Post Results File 1.0\n"));
    for (int shape = 0; shape < SHAPE_COUNT; shape++)
        if (shapes >> shape & 1)
            FS_TRY(fs_write_text(output, error,
                                 "GaussPoints \"%s\" ElemType %s\n"
                                 "Number Of Gauss Points: 1\n"
                                 "Natural Coordinates: Internal\n"
                                 "End GaussPoints\n",
                                 CENTRES[shape].set, CENTRES[shape].shape));
    return FS_OK;
}

fs_status fs_write_gid_results(const fs_grid *grid, fs_output *output, fs_error *error)
{
    static const fs_field node_ids = {"node_id", FS_ON_NODES, .component_count = 1};
    static const fs_field cell_ids = {"element_id", FS_ON_CELLS, .component_count = 1};
    gid_rows rows = choose_ids(grid);
    rows.shapes = find_shapes(grid);
    if (!grid->continues_file)
        FS_TRY(write_start(rows.shapes, output, error));
    for (int i = 0; i < grid->field_count; i++)
        FS_TRY(write_result(rows, &grid->fields[i], put_values, output, error));
    if (!rows.keeps_node_ids)
        FS_TRY(write_result(rows, &node_ids, put_given_id, output, error));
    if (!rows.keeps_cell_ids)
        FS_TRY(write_result(rows, &cell_ids, put_given_id, output, error));
    return FS_OK;
}

// Each line starts with a dot, so that none is taken for a comment.
fs_status fs_write_gid_list(fs_piece_names names, fs_output *output, fs_error *error)
{
    FS_TRY(fs_write_text(output, error, "Merge\n"));
    for (int piece = 0; piece < names.count; piece++)
        FS_TRY(fs_write_text(output, error, "./%s/%d%s\n", names.folder, piece, names.ending));
    return FS_OK;
}
