// Points, cells and named fields, and the formats that they are written in.
#pragma once

#include "base/platform.h"
#include "mesh/mesh.h"
#include "mesh/write/cell_blocks.h"

typedef enum {
    FS_ON_NODES, // a point that repeats a node repeats its value
    FS_ON_POINTS,
    FS_ON_CELLS,
} fs_field_location;

// The names are the program's own, and need no escaping in any format.
typedef struct {
    const char *name;
    fs_field_location location;
    int component_count;                // 1, 3, or 6 for a symmetric tensor: xx yy zz xy yz xz
    const double *values;               // NAN where the field has no value
    const char *const *component_names; // or NULL
    const char *unit;                   // or NULL
    bool has_offset;                    // differences matter, however small beside the values
} fs_field;

static const char *const FS_AXES[] = {"X", "Y", "Z"};
static const char *const FS_TENSOR_COMPONENTS[] = {"XX", "YY", "ZZ", "XY", "YZ", "XZ"};
static const char *const FS_PRINCIPAL_RANKS[] = {"largest", "middle", "smallest"};
static const char *const FS_CYLINDRICAL_AXES[] = {"R", "T", "Z"};
static const char *const FS_CYLINDRICAL_COMPONENTS[] = {"RR", "TT", "ZZ", "RT", "TZ", "RZ"};

// The first points are the nodes. The others repeat nodes, so that a field can jump there.
typedef struct fs_grid {
    fs_index node_count, point_count;
    const fs_index *repeated_nodes; // the node of point node_count + i
    const fs_vector3 *positions;    // of the nodes
    const int64_t *node_ids;
    int64_t largest_node_id; // no smaller than any of them
    const char *length_unit; // or NULL

    fs_index cell_count;
    int points_per_cell;         // the most that one has
    const fs_index *cell_points; // as a mesh's element_nodes: a row is padded with -1
    const int64_t *cell_ids;

    int material_count;
    const char *const *material_names; // users' text; material m has name m - 1
    fs_index *cell_materials;          // from 1; VTU does without

    int field_count;
    const fs_field *fields; // a viewer starts with the first vector and the first scalar

    // One number for the whole grid, such as a mode's frequency; GiD does without.
    const char *label_name; // or NULL
    double label;

    // GiD keeps all results in one file.
    const char *step_name; // users' text; NULL if the file has this step alone
    double step;
    bool continues_file;

    // Of a piece, whose points are all nodes; else NULL.
    const struct fs_grid *whole;
    const int64_t *whole_points; // what each point is there
    fs_index first_whole_cell;
} fs_grid;

static inline fs_index fs_grid_node(const fs_grid *grid, fs_index point)
{
    return point < grid->node_count ? point : grid->repeated_nodes[point - grid->node_count];
}

static inline fs_cell_table fs_grid_cells(const fs_grid *grid)
{
    return (fs_cell_table){grid->cell_points, grid->points_per_cell, 3};
}

// These fail only for lack of memory: a failed write shows when the output is closed.
typedef fs_status fs_grid_writer(const fs_grid *grid, fs_output *output, fs_error *error);
fs_grid_writer fs_write_vtu, fs_write_gid_mesh, fs_write_gid_results;
