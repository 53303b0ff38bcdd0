#include "mesh/read/cells.h"

#include <string.h>

fs_shape fs_solid_with_nodes(int64_t count)
{
    static const fs_shape SOLIDS[] = {
        [4] = FS_TETRAHEDRON_4,  [10] = FS_TETRAHEDRON_10, [5] = FS_PYRAMID_5,
        [13] = FS_PYRAMID_13,    [14] = FS_PYRAMID_13,     [6] = FS_WEDGE_6,
        [15] = FS_WEDGE_15,      [18] = FS_WEDGE_15,       [8] = FS_HEXAHEDRON_8,
        [20] = FS_HEXAHEDRON_20, [27] = FS_HEXAHEDRON_20};
    const bool is_known = (size_t)count < sizeof SOLIDS / sizeof *SOLIDS && SOLIDS[count];
    return is_known ? SOLIDS[count] : FS_OTHER_SHAPE;
}

fs_shape fs_solid_like(fs_shape named, int64_t node_count)
{
    const fs_shape shape = fs_solid_with_nodes(node_count);
    const bool fits =
        fs_is_solid(shape) && fs_solid_type(shape)->linear == fs_solid_type(named)->linear;
    return fits ? shape : FS_HIGHER_SOLID;
}

static fs_index *further_nodes(fs_cells *cells)
{
    if (!cells->further_nodes) {
#pragma omp critical(further_cell_nodes)
        if (!cells->further_nodes && !fs_pool_failed(cells->pool))
            cells->further_nodes = FS_NEW(cells->pool, fs_index[FS_FIRST_CELL_NODES], cells->count);
    }
    return cells->further_nodes;
}

static void store_solid(fs_cells *cells, fs_index cell, const fs_element_type *type,
                        const fs_index nodes[], const fs_node_order *order)
{
    const int count = type->node_count;
    const uint8_t *places = order->places[count];
    fs_index *first = cells->nodes[cell];
    for (int a = 0; a < FS_MIN(count, FS_FIRST_CELL_NODES); a++)
        first[a] = nodes[places ? places[a] : a];
    fs_index *further = count > FS_FIRST_CELL_NODES ? further_nodes(cells) : NULL;
    for (int a = FS_FIRST_CELL_NODES; further && a < count; a++)
        further[(size_t)cell * FS_FIRST_CELL_NODES + a - FS_FIRST_CELL_NODES] =
            nodes[places ? places[a] : a];
}

// A face of a collapsed hexahedron may repeat a corner.
static fs_shape store_quadrangle(fs_index stored[], const fs_index corners[4])
{
    int count = 0;
    for (int a = 0; a < 4; a++)
        if (corners[a] != corners[(a + 1) % 4])
            stored[count++] = corners[a];
    if (count == 3)
        return FS_TRIANGLE;
    memcpy(stored, corners, 4 * sizeof *corners);
    return FS_QUADRANGLE;
}

void fs_store_any_cell(fs_cells *cells, fs_index cell, fs_shape shape, const fs_index nodes[],
                       const fs_node_order *order)
{
    if (fs_is_solid(shape))
        store_solid(cells, cell, fs_solid_type(shape), nodes, order);
    else if (shape == FS_QUADRANGLE)
        shape = store_quadrangle(cells->nodes[cell], nodes);
    else
        for (int a = 0; a < fs_kept_node_count(shape); a++)
            cells->nodes[cell][a] = nodes[a];
    cells->shapes[cell] = (uint8_t)shape;
}
