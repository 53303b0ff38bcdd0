// The orders in which formats list the nodes of solid elements.
#pragma once

#include "mesh/element/type.h"

#include <stdint.h>

// A solid's count of nodes tells its shape and order. For each count, the place in the file's row
// of each of our nodes; NULL where the format's order is ours.
typedef struct {
    const uint8_t *places[FS_MAX_NODES_PER_ELEMENT + 1];
} fs_node_order;

// Abaqus's order is ours. Kratos follows GiD.
extern const fs_node_order FS_ABAQUS_ORDER, FS_GMSH_ORDER, FS_GID_ORDER, FS_NASTRAN_ORDER,
    FS_VTK_ORDER, FS_UNV_ORDER, FS_NETGEN_ORDER, FS_TETGEN_ORDER;

static inline int fs_place_in_file(const fs_node_order *order, int node_count, int node)
{
    const uint8_t *places = order->places[node_count];
    return places ? places[node] : node;
}
