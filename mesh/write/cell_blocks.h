// Tables of cells, whose rows are padded with -1. Within one dimension a cell's count of nodes
// tells its shape and order, and most formats want the cells of each in a block of their own.
#pragma once

#include "base/lists.h"
#include "mesh/read/node_order.h"

typedef struct {
    const fs_index *nodes;
    int width, dimension;
} fs_cell_table;

static inline const fs_index *fs_cell_row(fs_cell_table table, fs_index row)
{
    return table.nodes + (size_t)row * (size_t)table.width;
}

static inline int fs_count_cell_nodes(fs_cell_table table, fs_index row)
{
    int count = table.width;
    while (fs_cell_row(table, row)[count - 1] < 0)
        count--;
    return count;
}

// Lists a cell's nodes as a format orders them, and returns their count.
static inline int fs_order_cell_nodes(fs_cell_table table, fs_index row, const fs_node_order *order,
                                      fs_index ordered[])
{
    const int count = fs_count_cell_nodes(table, row);
    for (int a = 0; a < count; a++)
        ordered[table.dimension == 3 ? fs_place_in_file(order, count, a) : a] =
            fs_cell_row(table, row)[a];
    return count;
}

// What the formats call a cell.
typedef struct {
    const char *gid;
    uint8_t gmsh, vtk;
} fs_cell_code;

extern const fs_cell_code FS_CELL_CODES[4][FS_MAX_NODES_PER_ELEMENT + 1]; // by dimension and nodes

typedef struct {
    fs_cell_table table;
    int node_count;
    fs_index count;
    fs_index *rows; // of the table, in the order given
} fs_cell_block;

typedef struct {
    int count;
    fs_cell_block blocks[FS_SOLID_TYPE_COUNT];
} fs_cell_blocks;

// Sorts these rows, or without a list the first `count`, into blocks.
fs_status fs_sort_into_blocks(fs_pool *pool, fs_cell_table table, const fs_index rows[],
                              fs_index count, fs_cell_blocks *sorted, fs_error *error);
