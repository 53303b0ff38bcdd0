// The reduced 20-node hexahedron has six motions that strain none of its Gauss points, and the
// reduced wedge has one. Neighbours on two sides that are not opposite prevent them, so most
// elements need no control. Those that stand alone or in a single row get the stiffness that full
// integration would give these motions, and nothing else changes.
#pragma once

#include "solver/fem/gauss_gradients.h"
#include "solver/model/model.h"

enum { FS_MAX_HOURGLASS_MODES = 6 };

// The stiffness is the sum of r r' over the factors r, which no linear field does work on.
typedef struct {
    int count;
    fs_vector3 factors[FS_MAX_HOURGLASS_MODES][FS_MAX_NODES_PER_ELEMENT];
} fs_hourglass_control;

static inline int fs_hourglass_mode_count(const fs_element_type *type)
{
    return type->id == FS_HEX20_REDUCED ? FS_MAX_HOURGLASS_MODES : type->id == FS_WEDGE6_REDUCED;
}

// Of an element whose type has such modes.
bool fs_needs_hourglass_control(const fs_model *model, fs_index element);

void fs_find_hourglass_control(const fs_model *model, fs_index element,
                               const fs_gauss_gradients *at, fs_hourglass_control *control);
