// What VTK's XML and legacy formats both hold: an unstructured grid in pieces.
#pragma once

#include "mesh/read/vtk/array.h"

typedef FS_GROWING(fs_vtk_array) fs_vtk_arrays;

typedef struct {
    fs_index point_count, cell_count;
    fs_index first_point, first_cell; // in the whole file
    fs_vtk_array points, connectivity, types;
    fs_vtk_array ends; // of each cell in the connectivity
    int lead;          // 1 if the connectivity has each cell's count before its points
    fs_vtk_arrays point_data, cell_data;
} fs_vtk_piece;

typedef struct {
    fs_builder *builder;
    fs_vtk_storage storage;
    FS_GROWING(fs_vtk_piece) pieces;
    int64_t *point_ids; // of the nodes that they become
} fs_vtk_grid;

static const fs_field FS_VTK_POINT_COUNT = {"a count of points", 0, FS_MAX_NODES, false};
static const fs_field FS_VTK_CELL_COUNT = {"a count of cells", 0, FS_MAX_CELLS, false};
static const fs_field FS_VTK_COMPONENT_COUNT = {"a count of components", 1, 1000000, false};

// The first array of that name, or NULL.
fs_vtk_array *fs_vtk_find_array(const fs_vtk_arrays *arrays, const char *name);

// Decodes the first array that has one component and one of the names, which end in NULL.
// Without one, `found` is NULL.
fs_status fs_vtk_decode_any(const fs_vtk_grid *grid, const fs_vtk_arrays *arrays,
                            const char *const names[], fs_index count, fs_vtk_array **found);

// Finds the pieces and arrays of a VTU file at the builder's scanner.
fs_status fs_vtu_parse(fs_vtk_grid *grid);

// Offers the points and cells to the builder as its rows. The grid lasts until that has finished.
fs_status fs_vtk_queue(fs_vtk_grid *grid);

// Stores the rows of nodes; the source is the grid.
fs_status fs_vtk_fill_nodes(void *source, fs_builder *builder);
