#include "sparse/core/skew.h"

#include "sparse/core/elements.h"

static bool is_diagonal(int width, const double *block)
{
    for (int k = 0; k < width * width; k++)
        if (k % (width + 1) != 0 && block[k] != 0)
            return false;
    return true;
}

fs_status fs_drop_skew_reactions(fs_pool *pool, const fs_operator *given, fs_block_matrix *matrix,
                                 fs_error *error)
{
    const fs_index rows = fs_node_count_of(given);
    const int width = fs_width_of(given);
    const size_t size = (size_t)width * width;
    fs_index *skew = FS_NEW(pool, fs_index, given->held_count), count = 0;
    FS_CHECK_MEMORY(pool, error);
    for (fs_index h = 0; given->projectors && h < given->held_count; h++)
        if (!is_diagonal(width, given->projectors + size * h))
            skew[count++] = h;
    if (count == 0)
        return FS_OK;

    fs_block_matrix dropping = {{rows, FS_NEW(pool, fs_index, rows + 1)}, rows, width, width};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < count; i++)
        dropping.pattern.start[given->held_nodes[skew[i]] + 1] = 1;
    FS_TRY(fs_lists_allocate_items(pool, &dropping.pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, &dropping, error));
    for (fs_index i = 0; i < count; i++) {
        dropping.pattern.items[i] = given->held_nodes[skew[i]];
        for (size_t k = 0; k < size; k++)
            fs_block(&dropping, i)[k] =
                given->projectors[size * skew[i] + k] - (k % (width + 1) == 0);
    }
    if (matrix->values)
        return fs_block_matrix_add(pool, matrix, 1, &dropping, matrix, error);
    *matrix = dropping;
    return FS_OK;
}
