#include "mesh/read/node_order.h"

#define PLACES(...)                                                                                \
    [sizeof(uint8_t[]){__VA_ARGS__}] = (const uint8_t[])                                           \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

const fs_node_order FS_ABAQUS_ORDER = {{0}};

// Edges are sorted by their lower corner, then by the higher; a tetrahedron's last two excepted.
const fs_node_order FS_GMSH_ORDER = {{
    PLACES(0, 1, 2, 3, 4, 5, 6, 7, 9, 8),
    PLACES(0, 1, 2, 3, 4, 5, 8, 10, 6, 7, 9, 11, 12),
    PLACES(0, 1, 2, 3, 4, 5, 6, 9, 7, 12, 14, 13, 8, 10, 11),
    PLACES(0, 1, 2, 3, 4, 5, 6, 7, 8, 11, 13, 9, 16, 18, 19, 17, 10, 12, 14, 15),
}};

// The edges around the bottom, those that rise from it, then those around the top.
#define RISING_EDGES_SECOND                                                                        \
    PLACES(0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 13, 14, 9, 10, 11),                                      \
        PLACES(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16, 17, 18, 19, 12, 13, 14, 15)

const fs_node_order FS_GID_ORDER = {{RISING_EDGES_SECOND}};
const fs_node_order FS_NASTRAN_ORDER = {{RISING_EDGES_SECOND}};

// VTK's wedges are left-handed.
const fs_node_order FS_VTK_ORDER = {{
    PLACES(0, 2, 1, 3, 5, 4),
    PLACES(0, 2, 1, 3, 5, 4, 8, 7, 6, 11, 10, 9, 12, 14, 13),
}};

// Layer by layer from the bottom; around a layer, corners and mid-edge nodes take turns.
const fs_node_order FS_UNV_ORDER = {{
    PLACES(0, 2, 4, 9, 1, 3, 5, 6, 7, 8),
    PLACES(0, 2, 4, 6, 12, 1, 3, 5, 7, 8, 9, 10, 11),
    PLACES(0, 2, 4, 9, 11, 13, 1, 3, 5, 10, 12, 14, 6, 7, 8),
    PLACES(0, 2, 4, 6, 12, 14, 16, 18, 1, 3, 5, 7, 13, 15, 17, 19, 8, 9, 10, 11),
}};

// Netgen's elements are left-handed, so these mirror them too.
const fs_node_order FS_NETGEN_ORDER = {{
    PLACES(0, 2, 1, 3, 5, 7, 4, 6, 9, 8),
    PLACES(0, 3, 2, 1, 4, 7, 6, 8, 5, 9, 12, 11, 10),
    PLACES(0, 2, 1, 3, 5, 4, 7, 8, 6, 13, 14, 12, 9, 11, 10),
    PLACES(0, 3, 2, 1, 4, 7, 6, 5, 10, 9, 11, 8, 14, 13, 15, 12, 16, 19, 18, 17),
}};

const fs_node_order FS_TETGEN_ORDER = {{PLACES(0, 1, 2, 3, 6, 7, 9, 5, 8, 4)}};
