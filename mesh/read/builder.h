// Turns the tables of a file into a mesh, in the same way for every format.
//
// A format queues its rows of nodes and cells, and says which cells form which group. Then
// fs_builder_finish has the rows parsed, nodes first, and merges, checks and collects them. A cell
// is any element of the file: only tetrahedra become elements of the mesh.
#pragma once

#include "mesh/read/id_map.h"
#include "mesh/read/rows.h"
#include "mesh/tetrahedron.h"

typedef enum {
    FS_POINT,
    FS_LINE,
    FS_TRIANGLE,
    FS_TETRAHEDRON_4,
    FS_TETRAHEDRON_10,
    FS_FIRST_REFUSED_SHAPE,
    FS_HIGHER_TETRAHEDRON = FS_FIRST_REFUSED_SHAPE,
    FS_HEXAHEDRON,
    FS_PRISM,
    FS_PYRAMID,
    FS_QUADRANGLE,
    FS_PARTICLE,
    FS_SHAPE_COUNT
} fs_shape;

static inline int fs_shape_dimension(fs_shape shape)
{
    return shape < FS_TETRAHEDRON_4 ? (int)shape : 3;
}

// The file's groups and entities are told apart by dimension and a tag that is not negative.
static inline int64_t fs_tag_key(int dimension, int64_t tag)
{
    return 4 * tag + dimension;
}

static inline int fs_key_dimension(int64_t key)
{
    return (int)(key % 4);
}

static inline int64_t fs_key_tag(int64_t key)
{
    return key / 4;
}

typedef struct {
    int64_t key;
    fs_index first, count;
} fs_cell_span;

typedef struct {
    int64_t key;
    const char *name;
} fs_group_name;

typedef struct {
    int64_t *ids;
    uint8_t *shapes;
    int32_t *tags; // the group that a row names for itself, or 0
    fs_index (*nodes)[FS_MAX_ELEMENT_NODES];
    fs_index *originals; // the first cell with the same nodes
    fs_index *elements;  // what a tetrahedron has become in the mesh
} fs_cells;

struct fs_builder {
    fs_pool *scratch;
    fs_scanner scanner;
    fs_row_index index;
    fs_mesh *mesh;
    fs_warnings *warnings;
    fs_error *error;

    // Set by the format.
    fs_table node_rows, cell_rows;
    fs_table position_rows; // if positions do not stand beside their ids
    FS_GROWING(fs_cell_span) group_spans;
    FS_GROWING(fs_group_name) group_names;
    bool tags_are_materials;
    const char *volume_remedy; // what to do if there are no tetrahedra

    fs_id_map node_map;
    fs_cells cells;
};

static const fs_field FS_NODE_ID = {"a node id", 0, FS_MAX_ID, true};
static const fs_field FS_CELL_ID = {"an element id", 0, FS_MAX_ID, true};

void fs_builder_start(fs_builder *builder, fs_pool *scratch, const fs_file *file, fs_mesh *mesh,
                      fs_warnings *warnings, fs_error *error);

// Queues rows at the builder's scanner in one of its tables.
fs_status fs_builder_queue(fs_builder *builder, fs_table *table, int64_t count,
                           fs_row_layout layout);

// For the rows' readers. In dimension 2 a position may lack z.
fs_status fs_scan_position(fs_scanner *scanner, fs_builder *builder, fs_index node, int dimension);
fs_status fs_scan_cell_nodes(fs_scanner *scanner, fs_builder *builder, fs_index cell,
                             fs_shape shape, int node_count);

// The rows are parsed as the builder's scanner is set: as text or in binary.
fs_status fs_builder_finish(fs_builder *builder);

// Steps of fs_builder_finish.
fs_status fs_builder_find_repeated_cells(fs_builder *builder);
fs_status fs_builder_collect_elements(fs_builder *builder);
fs_status fs_builder_collect_groups(fs_builder *builder);
