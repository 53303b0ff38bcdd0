// Turns the tables of a file into a mesh, in the same way for every format.
//
// A format queues its rows of nodes and cells, and says which cells form which group. Then
// fs_builder_finish has the rows parsed, nodes first, and merges, checks and collects them.
#pragma once

#include "mesh/mesh.h"
#include "mesh/read/cells.h"
#include "mesh/read/id_map.h"
#include "mesh/read/rows.h"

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
    bool of_nodes; // it counts nodes, not cells
} fs_cell_span;

typedef struct {
    int64_t key;
    const char *name;
} fs_group_name;

// A group that lists its members, of any dimension. They belong to its parent too.
typedef struct {
    const char *name;
    int parent;          // or -1
    const char *at;      // in the file
    unsigned dimensions; // a bit for each that it has members of
} fs_set;

// A file may number several kinds of cells each by itself. Most have only kind 0.
enum { FS_NODE_KIND = -1, FS_MOST_CELL_KINDS = 4 };

// Members of a set with consecutive ids.
typedef struct {
    int set, kind;
    int64_t first_id, count;
} fs_member_run;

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
    FS_GROWING(fs_set) sets;
    FS_GROWING(fs_member_run) member_runs;
    FS_GROWING(fs_cell_span) cell_kinds;   // the key is the kind
    FS_GROWING(fs_cell_span) node_blocks;  // of the geometry's curves and faces, by their keys
    const fs_node_order *node_order;       // of its solids; ours unless it sets another
    const fs_node_order *other_node_order; // that some of its writers use, or NULL
    bool cells_name_entities;
    bool tags_are_materials;
    bool points_are_nodes;          // cells of one node are the members of node sets
    bool may_list_unwritten_points; // sets may list ids below those of all cells
    bool names_are_materials;       // a group "material 2" gives its elements that number
    const char *empty_group_remedy; // without one, a name that no cell has is passed over
    const char *volume_remedy;      // what to do if there are no solids

    fs_id_map node_map;
    fs_cells cells;
};

enum { FS_MAX_CELLS = 4 * FS_MAX_ELEMENTS, FS_MAX_GROUPS = 100000 };

static const fs_field FS_NODE_ID = {"a node id", 0, FS_MAX_ID, true};
static const fs_field FS_ROW_COUNT = {"a count", 0, FS_MAX_CELLS, true};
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

// Whole rows: an id and a position, or a position alone where nodes count from 1.
fs_status fs_read_node_row(fs_scanner *scanner, const fs_row_layout *layout, fs_index node,
                           fs_builder *builder);
fs_status fs_read_counted_node_row(fs_scanner *scanner, const fs_row_layout *layout, fs_index node,
                                   fs_builder *builder);

fs_status fs_reject_missing_node(const fs_scanner *scanner, int64_t cell_id, int64_t node_id);

// The index of the cell's next node.
static inline fs_status fs_scan_cell_node(fs_scanner *scanner, const fs_builder *builder,
                                          fs_index cell, fs_index *node)
{
    int64_t id;
    FS_TRY(fs_scan_integer(scanner, &FS_NODE_ID, &id));
    *node = fs_id_map_find(&builder->node_map, id);
    return *node < 0 ? fs_reject_missing_node(scanner, builder->cells.ids[cell], id) : FS_OK;
}

// A cell's material or boundary number.
fs_status fs_scan_cell_tag(fs_scanner *scanner, fs_builder *builder, fs_index cell, bool is_size);

// A new set, whose name lives in the mesh's pool. A member is given by its id, which is looked up
// once the rows are parsed, or members as a range of cells that are known already.
fs_status fs_builder_add_set(fs_builder *builder, const char *name, int parent, int *set);
fs_status fs_builder_list_member(fs_builder *builder, int set, int kind, int64_t id);
fs_status fs_builder_add_member_cells(fs_builder *builder, int set, fs_index first, fs_index end);

// The rows are parsed as the builder's scanner is set: as text or in binary.
fs_status fs_builder_finish(fs_builder *builder);

// Steps of fs_builder_finish.
fs_status fs_builder_find_listed_members(fs_builder *builder);
fs_status fs_builder_find_repeated_cells(fs_builder *builder);
fs_status fs_builder_collect_elements(fs_builder *builder);
fs_status fs_builder_find_cad_sites(fs_builder *builder);
fs_status fs_builder_collect_groups(fs_builder *builder);
fs_status fs_builder_reject_group_count(const fs_builder *builder);
