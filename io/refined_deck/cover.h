// The elements, faces and edges of the first mesh that one component of a nodal load covers.
#pragma once

#include "io/refined_deck/lineage.h"
#include "mesh/read/growing.h"

// How a deck's load names a node.
typedef enum { FS_UNLOADED, FS_LOADED_ACROSS, FS_LOADED_WITH_ZERO, FS_LOADED } fs_loading;

// An edge, face or element. Over it, the load is linear: the sum of t_a L_a over its corners.
typedef struct {
    int count;
    fs_index corners[4];
    double overlaps[4][4]; // the integrals of L_a L_b
} fs_loaded_cell;

// Corners first. Those from `deciding` on tell whether the cell is loaded: a uniform load leaves
// nothing for the corners of a 6-node face.
typedef struct {
    int count, deciding;
    fs_index nodes[10];
} fs_cell_nodes;

fs_cell_nodes fs_nodes_of_cell(const fs_lineage *lineage, const fs_loaded_cell *cell);

// The integral of a fine node's shape function times a corner's L.
typedef struct {
    fs_index node, corner;
    double integral;
} fs_load_share;

// Cells of one kind, which share the values t at their corners.
typedef struct {
    FS_GROWING(fs_loaded_cell) cells;
    FS_GROWING(fs_load_share) shares;
} fs_load_layer;

enum { FS_IN_ELEMENTS, FS_ON_OUTER_FACES, FS_ON_INNER_FACES, FS_ON_EDGES, FS_LAYER_COUNT };

typedef struct {
    fs_load_layer layers[FS_LAYER_COUNT];
    const fs_load_layer **takers; // of each first node's load; NULL if that stays at its point
} fs_cover;

// `loading` is for each node of the first mesh.
fs_status fs_find_cover(fs_pool *pool, const fs_lineage *lineage, const fs_loading loading[],
                        fs_cover *cover);
