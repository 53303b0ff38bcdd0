#include "mesh/read/vtu_results.h"

#include "mesh/label.h"
#include "mesh/read/formats.h"
#include "mesh/read/vtk/cell_types.h"

enum { MOST_ARRAYS = 10000, FEWEST_THREADED_TUPLES = 16384 };

// The element that a cell has become, or -1.
static fs_index element_of(const fs_cells *cells, fs_index cell)
{
    const bool is_first = cells->originals[cell] == cell;
    return is_first && fs_shape_dimension(cells->shapes[cell]) == 3 ? cells->elements[cell] : -1;
}

static void list_element_points(const fs_builder *builder, const fs_vtk_piece *piece,
                                fs_index *element_points)
{
    const int size = builder->mesh->nodes_per_element;
#pragma omp parallel for if (piece->cell_count >= FEWEST_THREADED_TUPLES)
    for (fs_index i = 0; i < piece->cell_count; i++) {
        const fs_index element = element_of(&builder->cells, piece->first_cell + i);
        if (element < 0)
            continue;
        fs_index *points = element_points + (size_t)element * size;
        const int count = fs_kept_node_count(fs_vtk_cell_points(piece, i, points));
        for (int a = 0; a < size; a++)
            points[a] = a < count ? piece->first_point + points[a] : -1;
    }
}

static fs_index tuple_count(const fs_vtk_piece *piece, const fs_vtu_array *array)
{
    return array->on_elements ? piece->cell_count : piece->point_count;
}

static fs_vtk_array *part_in(const fs_vtk_piece *piece, const fs_vtu_array *array)
{
    return fs_vtk_find_array(array->on_elements ? &piece->cell_data : &piece->point_data,
                             array->name);
}

static void copy_part(const fs_builder *builder, const fs_vtk_piece *piece,
                      const fs_vtu_array *array, double values[])
{
    const fs_vtk_array *part = part_in(piece, array);
    const int64_t width = array->component_count;
    const fs_index count = tuple_count(piece, array);
#pragma omp parallel for if (count >= FEWEST_THREADED_TUPLES)
    for (fs_index i = 0; i < count; i++) {
        const fs_index row = array->on_elements ? element_of(&builder->cells, piece->first_cell + i)
                                                : piece->first_point + i;
        for (int k = 0; k < width && row >= 0; k++)
            values[row * width + k] = fs_vtk_real(part, i * width + k);
    }
}

// An array that some piece lacks is left out.
static fs_status add_array(const fs_vtk_grid *grid, const fs_vtk_array *first, bool on_elements,
                           fs_vtu_results *results)
{
    const fs_builder *builder = grid->builder;
    fs_mesh *mesh = builder->mesh;
    fs_vtu_array array = {fs_format(&mesh->pool, "%s", first->name), on_elements,
                          first->component_count};
    FS_CHECK_MEMORY(&mesh->pool, builder->error);
    for (size_t i = 0; i < grid->pieces.count; i++) {
        const fs_vtk_piece *piece = &grid->pieces.items[i];
        fs_vtk_array *part = part_in(piece, &array);
        if (!part || part->type.bytes == 0 || part->component_count != array.component_count)
            return FS_OK;
        FS_TRY(fs_vtk_decode(builder, grid->storage, part,
                             (int64_t)tuple_count(piece, &array) * array.component_count));
    }
    const size_t rows = on_elements ? mesh->element_count : results->point_count;
    double *values = FS_NEW(&mesh->pool, double, rows *array.component_count);
    FS_CHECK_MEMORY(&mesh->pool, builder->error);
    for (size_t i = 0; i < grid->pieces.count; i++)
        copy_part(builder, &grid->pieces.items[i], &array, values);
    array.values = values;
    results->arrays[results->array_count++] = array;
    return FS_OK;
}

static fs_status collect_results(const fs_vtk_grid *grid, fs_vtu_results *results)
{
    fs_mesh *mesh = grid->builder->mesh;
    const fs_vtk_piece *first = grid->pieces.items, *last = first + grid->pieces.count - 1;
    const size_t count = first->point_data.count + first->cell_data.count;
    if (count > MOST_ARRAYS)
        return FS_REJECT(grid->builder->error, fs_mesh_location(mesh),
                         "there are more than %d arrays\nSave the file with fewer.", MOST_ARRAYS);
    *results = (fs_vtu_results){
        last->first_point + last->point_count,
        FS_NEW(&mesh->pool, fs_index, mesh->element_count * mesh->nodes_per_element),
        .arrays = FS_NEW(&mesh->pool, fs_vtu_array, count)};
    FS_CHECK_MEMORY(&mesh->pool, grid->builder->error);
    for (const fs_vtk_piece *piece = first; piece <= last; piece++)
        list_element_points(grid->builder, piece, results->element_points);
    for (size_t i = 0; i < first->point_data.count; i++)
        FS_TRY(add_array(grid, &first->point_data.items[i], false, results));
    for (size_t i = 0; i < first->cell_data.count; i++)
        FS_TRY(add_array(grid, &first->cell_data.items[i], true, results));
    return FS_OK;
}

fs_status fs_vtu_read_results(const char *path, fs_mesh *mesh, fs_vtu_results *results,
                              fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_file file;
    fs_builder builder;
    FS_TRY(fs_file_read(&scratch, path, (fs_location){0}, &file, error));
    FS_TRY(fs_builder_open(&builder, &scratch, &file, mesh, warnings, error));
    if (!fs_vtu_recognise(builder.scanner))
        return FS_SCAN_REJECT(&builder.scanner, "this is no VTU file\nName a result of a job.");
    fs_vtk_grid grid = {&builder};
    FS_TRY(fs_vtu_parse(&grid));
    FS_TRY(fs_vtk_queue(&grid));
    FS_TRY(fs_builder_finish(&builder));
    return collect_results(&grid, results);
}
