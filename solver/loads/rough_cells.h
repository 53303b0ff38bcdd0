// Integrating formulas over the faces or elements in which they jump, kink or are steep.
#pragma once

#include "mesh/topology.h"
#include "solver/model/formula.h"

enum { FS_MOST_SAMPLED_FORMULAS = 2 };

// Faces, or else elements. Without either list, they are all of the mesh's elements.
typedef struct {
    const fs_mesh *mesh;
    fs_index count;
    const fs_face *faces;
    const fs_index *elements;
} fs_cells;

static inline fs_index fs_cell_element(const fs_cells *cells, fs_index cell)
{
    return cells->faces      ? cells->faces[cell].element
           : cells->elements ? cells->elements[cell]
                             : cell;
}

static inline const fs_element_type *fs_cell_type(const fs_cells *cells, fs_index cell)
{
    return cells->faces ? fs_side_of(cells->mesh, cells->faces[cell])->type
                        : fs_element_type_of(cells->mesh, fs_cell_element(cells, cell));
}

typedef struct {
    fs_index cell; // its place in the list
    bool is_first; // of that cell
    const fs_element_type *type;
    fs_vector3 coordinates; // in the reference element
    double weight;          // those of a cell sum to 1
    double size;            // the area or the volume that it stands for
    double values[FS_MOST_SAMPLED_FORMULAS];
} fs_sample;

// Threads call it side by side, but each cell's samples come in order from one.
typedef void fs_sample_taker(void *context, const fs_sample *sample);

// Passes over the cells in which all the formulas are smooth, where one rule will do.
fs_status fs_sample_rough_cells(fs_cells cells, int count, const fs_formula formulas[],
                                fs_sample_taker *take, void *context, fs_error *error);
