#include "solver/fem/constraint_map.h"

fs_status fs_constraint_map_create(fs_pool *pool, int width, fs_constraints constraints,
                                   const fs_block_matrix *mpc, fs_constraint_map *map,
                                   fs_error *error)
{
    *map = (fs_constraint_map){width, 0, FS_NEW(pool, fs_index, constraints.count),
                               FS_NEW(pool, double, (size_t)constraints.count *width *width), *mpc};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index h = 0; h < constraints.count; h++) {
        double along_x[9] = {0};
        fs_free_projector(&constraints.nodes[h],
                          width == 1 ? along_x : fs_projector(map, map->count));
        if (width > 1 || along_x[0] < 0.25)
            map->nodes[map->count++] = constraints.nodes[h].node;
    }
    return FS_OK;
}

void fs_project_vector(const fs_constraint_map *map, double *x)
{
    for (fs_index h = 0; h < map->count; h++) {
        double *own = x + (size_t)map->nodes[h] * map->width;
        fs_block_multiply(map->width, map->width, 1, fs_projector(map, h), own, own);
    }
}

void fs_project_rows(const fs_constraint_map *map, fs_block_matrix *matrix)
{
    const fs_index *start = matrix->pattern.start;
#pragma omp parallel for
    for (fs_index h = 0; h < map->count; h++)
        for (fs_index k = start[map->nodes[h]]; k < start[map->nodes[h] + 1]; k++)
            fs_block_multiply(map->width, map->width, map->width, fs_projector(map, h),
                              fs_block(matrix, k), fs_block(matrix, k));
}

void fs_project_matrix(const fs_constraint_map *map, fs_block_matrix *matrix)
{
    const fs_lists *pattern = &matrix->pattern;
    fs_project_rows(map, matrix);
#pragma omp parallel for
    for (fs_index h = 0; h < map->count; h++) {
        const fs_index node = map->nodes[h];
        for (fs_index k = pattern->start[node]; k < pattern->start[node + 1]; k++) {
            double *block = fs_block(matrix, fs_block_position(pattern, pattern->items[k], node));
            fs_block_multiply(map->width, map->width, map->width, block, fs_projector(map, h),
                              block);
        }
    }
}

fs_status fs_projection_matrix(fs_pool *pool, const fs_constraint_map *map, fs_index node_count,
                               fs_block_matrix *matrix, fs_error *error)
{
    FS_TRY(fs_block_matrix_identity(pool, node_count, map->width, matrix, error));
    fs_project_rows(map, matrix);
    return FS_OK;
}
