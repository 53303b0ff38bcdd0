// A cell is any element of a file. Solids become the elements of the mesh; points, lines and faces
// only mark places on them, for which their corners are enough.
#pragma once

#include "base/lists.h"
#include "mesh/read/node_order.h"

typedef enum {
    FS_POINT,
    FS_LINE,
    FS_TRIANGLE,
    FS_QUADRANGLE,
    // One for each solid fs_type_id. Those with a name are what mesh files give.
    FS_FIRST_SOLID,
    FS_TETRAHEDRON_4 = FS_FIRST_SOLID + FS_TET4,
    FS_TETRAHEDRON_10 = FS_FIRST_SOLID + FS_TET10,
    FS_HEXAHEDRON_8 = FS_FIRST_SOLID + FS_HEX8_INCOMPATIBLE,
    FS_HEXAHEDRON_20 = FS_FIRST_SOLID + FS_HEX20,
    FS_WEDGE_6 = FS_FIRST_SOLID + FS_WEDGE6,
    FS_WEDGE_15 = FS_FIRST_SOLID + FS_WEDGE15,
    FS_PYRAMID_5 = FS_FIRST_SOLID + FS_PYRAMID5,
    FS_PYRAMID_13 = FS_FIRST_SOLID + FS_PYRAMID13,
    FS_FIRST_REFUSED_SHAPE = FS_FIRST_SOLID + FS_SOLID_TYPE_COUNT,
    FS_HIGHER_SOLID = FS_FIRST_REFUSED_SHAPE,
    FS_PARTICLE,
    FS_POLYGON,
    FS_POLYHEDRON,
    FS_OTHER_SHAPE,
    FS_SHAPE_COUNT
} fs_shape;

#define FS_SOLID_SHAPE(type_id) ((fs_shape)(FS_FIRST_SOLID + (type_id)))

static inline bool fs_is_solid(fs_shape shape)
{
    return shape >= FS_FIRST_SOLID && shape < FS_FIRST_REFUSED_SHAPE;
}

static inline const fs_element_type *fs_solid_type(fs_shape shape)
{
    return fs_type((fs_type_id)(shape - FS_FIRST_SOLID));
}

static inline int fs_shape_dimension(fs_shape shape)
{
    return shape < FS_FIRST_SOLID ? FS_MIN((int)shape, 2) : 3;
}

// The count of nodes that a cell keeps. A refused one keeps none.
static inline int fs_kept_node_count(fs_shape shape)
{
    if (shape < FS_FIRST_SOLID)
        return (int)shape + 1;
    return fs_is_solid(shape) ? fs_solid_type(shape)->node_count : 0;
}

// For formats that tell their solids apart by this alone. Nodes inside faces and in the middle of
// a quadratic solid, which follow the others, are left out.
fs_shape fs_solid_with_nodes(int64_t count);

// The solid with so many nodes, if it has the shape of the one named; else FS_HIGHER_SOLID.
fs_shape fs_solid_like(fs_shape named, int64_t node_count);

// Most meshes have no cell of more nodes than this, and spend no memory on further ones.
enum { FS_FIRST_CELL_NODES = FS_MAX_NODES_PER_ELEMENT / 2 };

typedef struct {
    fs_pool *pool;
    fs_index count;
    int64_t *ids;
    uint8_t *shapes;
    int32_t *tags;     // the group that a row names for itself, or 0; it may be negative
    int32_t *entities; // of the points, lines and faces, if `cells_name_entities`
    fs_index (*nodes)[FS_FIRST_CELL_NODES]; // the corners are among them
    _Atomic(fs_index *) further_nodes;      // as many again for each cell, or NULL
    fs_index *originals;                    // the first cell with the same nodes
    fs_index *elements;                     // what a solid has become in the mesh
} fs_cells;

void fs_store_any_cell(fs_cells *cells, fs_index cell, fs_shape shape, const fs_index nodes[],
                       const fs_node_order *order);

// Sets a cell's shape and its nodes, which a solid lists in that order. A quadrilateral that
// repeats a corner becomes a triangle. Runs on any thread; if memory runs out, the pool tells.
static inline void fs_store_cell(fs_cells *cells, fs_index cell, fs_shape shape,
                                 const fs_index nodes[], const fs_node_order *order)
{
    if (shape != FS_TETRAHEDRON_4 || order->places[4]) {
        fs_store_any_cell(cells, cell, shape, nodes, order);
        return;
    }
    // The shortest rows, which a call would slow down by a tenth.
    for (int a = 0; a < 4; a++)
        cells->nodes[cell][a] = nodes[a];
    cells->shapes[cell] = FS_TETRAHEDRON_4;
}

static inline fs_index fs_cell_node(const fs_cells *cells, fs_index cell, int node)
{
    if (node < FS_FIRST_CELL_NODES)
        return cells->nodes[cell][node];
    return cells->further_nodes[(size_t)cell * FS_FIRST_CELL_NODES + node - FS_FIRST_CELL_NODES];
}
