#include "view/result_file.h"

#include "mesh/read/vtu_results.h"
#include "solver/results/frame/frame.h"

#include <string.h>

// How the prepared mesh relates to the file.
typedef struct {
    int64_t *element_ids, *node_ids;       // of the file's elements and points
    int width;                             // of the file's rows of points
    fs_index *file_elements, *file_points; // of the mesh's elements and the grid's points
} origins;

// Preparing may have mirrored the element, or dropped nodes that it repeats.
static fs_index find_file_point(const fs_vtu_results *results, const origins *from,
                                fs_index element, int place, int64_t node_id)
{
    const fs_index *points =
        results->element_points + (size_t)from->file_elements[element] * from->width;
    for (int tried = 1;
         tried < from->width && (points[place] < 0 || from->node_ids[points[place]] != node_id);
         tried++)
        place = (place + 1) % from->width;
    return points[place];
}

// A node is the first of the file's points that lies there, and the others repeat it.
static fs_status number_points(fs_pool *scratch, fs_mesh *mesh, const fs_vtu_results *results,
                               origins *from, fs_grid *grid, fs_error *error)
{
    const int size = mesh->nodes_per_element;
    fs_index *numbers = FS_NEW(scratch, fs_index, results->point_count); // from 1
    bool *is_taken = FS_NEW(scratch, bool, mesh->node_count);
    from->file_points = FS_NEW(scratch, fs_index, mesh->node_count + results->point_count);
    fs_index *repeated = FS_NEW(&mesh->pool, fs_index, results->point_count);
    fs_index *points = FS_NEW(&mesh->pool, fs_index, (size_t)mesh->element_count * size);
    FS_CHECK_MEMORY(scratch, error);
    FS_CHECK_MEMORY(&mesh->pool, error);
    *grid = (fs_grid){
        mesh->node_count,      mesh->node_count,       repeated, .cell_count = mesh->element_count,
        .cell_points = points, .points_per_cell = size};
    for (fs_index element = 0; element < mesh->element_count; element++) {
        fs_index *own = points + (size_t)element * size;
        for (int a = 0; a < size; a++) {
            const fs_index node = fs_element_nodes(mesh, element)[a];
            if (node < 0) {
                own[a] = -1;
                continue;
            }
            const fs_index in_file =
                find_file_point(results, from, element, a, mesh->node_ids[node]);
            if (!numbers[in_file]) {
                if (is_taken[node])
                    repeated[grid->point_count++ - grid->node_count] = node;
                numbers[in_file] = is_taken[node] ? grid->point_count : node + 1;
                from->file_points[numbers[in_file] - 1] = in_file;
                is_taken[node] = true;
            }
            own[a] = numbers[in_file] - 1;
        }
    }
    return FS_OK;
}

// Other programs' vectors and tensors get the usual components.
static void label_field(fs_pool *pool, fs_field *field, const fs_units *units)
{
    if (field->component_count == 6)
        field->component_names = FS_TENSOR_COMPONENTS;
    if (field->component_count == 3)
        field->component_names = FS_AXES;
    fs_describe_result_field(pool, units, field);
}

static fs_status carry_over_fields(fs_mesh *mesh, const fs_vtu_results *results,
                                   const origins *from, const fs_units *units, fs_grid *grid,
                                   fs_error *error)
{
    fs_field *fields = FS_NEW(&mesh->pool, fs_field, results->array_count);
    grid->fields = fields;
    for (int i = 0; i < results->array_count; i++) {
        const fs_vtu_array *array = &results->arrays[i];
        if (strcmp(array->name, "node_id") == 0 || strcmp(array->name, "element_id") == 0)
            continue;
        const fs_index count = array->on_elements ? grid->cell_count : grid->point_count;
        const fs_index *rows = array->on_elements ? from->file_elements : from->file_points;
        const size_t width = array->component_count;
        double *values = FS_NEW(&mesh->pool, double, width *count);
        FS_CHECK_MEMORY(&mesh->pool, error);
#pragma omp parallel for
        for (fs_index row = 0; row < count; row++)
            memcpy(values + row * width, array->values + rows[row] * width, width * sizeof *values);
        fs_release(&mesh->pool, array->values);
        fields[grid->field_count] = (fs_field){
            array->name, array->on_elements ? FS_ON_CELLS : FS_ON_POINTS, (int)width, values};
        label_field(&mesh->pool, &fields[grid->field_count++], units);
    }
    FS_CHECK_MEMORY(&mesh->pool, error);
    return FS_OK;
}

fs_status fs_read_result_file(const char *path, const fs_units *units, fs_mesh *mesh, fs_grid *grid,
                              fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_vtu_results results;
    FS_TRY(fs_vtu_read_results(path, mesh, &results, warnings, error));
    const fs_index count = mesh->element_count;
    origins from = {FS_NEW(&scratch, int64_t, count),
                    FS_NEW(&scratch, int64_t, results.point_count), mesh->nodes_per_element,
                    FS_NEW(&scratch, fs_index, count)};
    FS_CHECK_MEMORY(&scratch, error);
    memcpy(from.element_ids, mesh->element_ids, (size_t)count * sizeof *from.element_ids);
    for (size_t k = 0; k < (size_t)count * from.width; k++)
        if (mesh->element_nodes[k] >= 0)
            from.node_ids[results.element_points[k]] = mesh->node_ids[mesh->element_nodes[k]];
    FS_TRY(fs_mesh_prepare(mesh, FS_ORDER_AS_READ, warnings, error));
    FS_TRY(fs_mesh_map_ids(mesh, error));
    for (fs_index element = 0; element < count; element++)
        from.file_elements[fs_id_map_find(&mesh->element_map, from.element_ids[element])] = element;
    FS_TRY(number_points(&scratch, mesh, &results, &from, grid, error));
    grid->length_unit = units ? units->length : NULL;
    return carry_over_fields(mesh, &results, &from, units, grid, error);
}
