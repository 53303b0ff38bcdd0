// Loads under large displacement. Pressure follows its surface. Forces and moments keep their
// directions, and act where the part has taken their points.
#pragma once

#include "solver/model/applied_load.h"
#include "solver/model/state.h"

// The nodal forces of a dead load never change. What a spin gains as the elements move outwards is
// in neither kind.
enum { FS_DEAD_LOADS = 1, FS_MOVING_LOADS = 2 };

// Appends those parts of the case's forces, times the factor, to a list that starts zeroed. The
// deformation needs a shape unless they are dead. `list` has room for fs_most_moved_loads.
fs_status fs_move_loads(fs_pool *pool, const fs_model *model, const fs_deformation *deformation,
                        const fs_load_case *given, double factor, unsigned kinds,
                        fs_load_case *list, fs_error *error);

static inline int fs_most_moved_loads(const fs_load_case *given)
{
    return 2 * given->load_count;
}
