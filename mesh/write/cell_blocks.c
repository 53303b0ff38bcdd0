#include "mesh/write/cell_blocks.h"

// clang-format off
const fs_cell_code FS_CELL_CODES[4][FS_MAX_NODES_PER_ELEMENT + 1] = {
    {[1] = {"Point", 15, 1}},
    {[2] = {"Linear", 1, 3}, [3] = {"Linear", 8, 21}},
    {[3] = {"Triangle", 2, 5}, [6] = {"Triangle", 9, 22},
     [4] = {"Quadrilateral", 3, 9}, [8] = {"Quadrilateral", 16, 23}},
    {[4] = {"Tetrahedra", 4, 10}, [10] = {"Tetrahedra", 11, 24},
     [8] = {"Hexahedra", 5, 12}, [20] = {"Hexahedra", 17, 25},
     [6] = {"Prism", 6, 13}, [15] = {"Prism", 18, 26},
     [5] = {"Pyramid", 7, 14}, [13] = {"Pyramid", 19, 27}},
};
// clang-format on

fs_status fs_sort_into_blocks(fs_pool *pool, fs_cell_table table, const fs_index rows[],
                              fs_index count, fs_cell_blocks *sorted, fs_error *error)
{
    fs_index sizes[FS_MAX_NODES_PER_ELEMENT + 1] = {0}, *ends[FS_MAX_NODES_PER_ELEMENT + 1];
    fs_index *room = FS_NEW(pool, fs_index, count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < count; i++)
        sizes[fs_count_cell_nodes(table, rows ? rows[i] : i)]++;
    sorted->count = 0;
    for (int nodes = 0; nodes <= FS_MAX_NODES_PER_ELEMENT; room += sizes[nodes++]) {
        ends[nodes] = room;
        if (sizes[nodes] > 0)
            sorted->blocks[sorted->count++] = (fs_cell_block){table, nodes, sizes[nodes], room};
    }
    for (fs_index i = 0; i < count; i++) {
        const fs_index row = rows ? rows[i] : i;
        *ends[fs_count_cell_nodes(table, row)]++ = row;
    }
    return FS_OK;
}
