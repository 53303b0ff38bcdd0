#include "mesh/write/piece.h"

#include <string.h>

// In the order of first use.
static fs_status take_points(fs_pool *pool, fs_grid *piece, fs_error *error)
{
    const fs_grid *whole = piece->whole;
    const size_t length = (size_t)piece->cell_count * whole->points_per_cell;
    const fs_index *used =
        whole->cell_points + (size_t)piece->first_whole_cell * whole->points_per_cell;
    FS_SCRATCH(scratch);
    fs_index *numbers = FS_NEW(&scratch, fs_index, whole->point_count); // from 1
    fs_index *cell_points = FS_NEW(pool, fs_index, length), count = 0;
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    for (size_t k = 0; k < length; k++) {
        if (used[k] >= 0 && numbers[used[k]] == 0)
            numbers[used[k]] = ++count;
        cell_points[k] = used[k] < 0 ? -1 : numbers[used[k]] - 1;
    }
    int64_t *whole_points = FS_NEW(pool, int64_t, count);
    FS_CHECK_MEMORY(pool, error);
    for (size_t k = 0; k < length; k++)
        if (used[k] >= 0)
            whole_points[cell_points[k]] = used[k];
    piece->node_count = piece->point_count = count;
    piece->cell_points = cell_points;
    piece->whole_points = whole_points;
    return FS_OK;
}

// The piece's rows of an array of the whole. A failure marks the pool.
static const void *take_rows(fs_pool *pool, const fs_grid *piece, fs_field_location location,
                             const void *values, size_t row_size)
{
    const char *from = values;
    if (location == FS_ON_CELLS)
        return from + piece->first_whole_cell * row_size;
    char *rows = fs_allocate(pool, piece->point_count, row_size);
    for (fs_index point = 0; rows && point < piece->point_count; point++) {
        const fs_index origin = (fs_index)piece->whole_points[point];
        const fs_index row = location == FS_ON_NODES ? fs_grid_node(piece->whole, origin) : origin;
        memcpy(rows + point * row_size, from + row * row_size, row_size);
    }
    return rows;
}

fs_status fs_cut_piece(fs_pool *pool, const fs_grid *whole, fs_rank rank, fs_grid *piece,
                       fs_error *error)
{
    const fs_element_run cells = fs_elements_of_share(rank, whole->cell_count);
    fs_field *fields = FS_NEW(pool, fs_field, whole->field_count);
    *piece = *whole;
    piece->whole = whole;
    piece->first_whole_cell = cells.first;
    piece->cell_count = cells.count;
    piece->cell_ids += cells.first;
    piece->cell_materials += cells.first;
    piece->fields = fields;
    FS_TRY(take_points(pool, piece, error));
    piece->positions = take_rows(pool, piece, FS_ON_NODES, whole->positions, sizeof(fs_vector3));
    piece->node_ids = take_rows(pool, piece, FS_ON_NODES, whole->node_ids, sizeof(int64_t));
    for (int i = 0; i < whole->field_count; i++) {
        fields[i] = whole->fields[i];
        fields[i].values = take_rows(pool, piece, fields[i].location, fields[i].values,
                                     fields[i].component_count * sizeof(double));
    }
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}
