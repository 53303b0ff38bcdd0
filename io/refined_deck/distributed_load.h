// The distributed load that one component of nodal loads stands for, on one layer of their cover.
#pragma once

#include "io/refined_deck/cover.h"

// Connected cells.
typedef struct {
    bool is_sampled;     // the nodal loads are the load's values, up to a factor, and not its work
    fs_index node_count; // of those whose loads it takes
    double measure;
    fs_vector3 centre;
} fs_load_patch;

typedef struct {
    const fs_lineage *lineage;
    const fs_cover *cover;
    const fs_load_layer *layer;
    int axis;
    fs_index patch_count;
    fs_load_patch *patches;
    fs_index *patch_of; // for each corner of the cells
    double *measures;   // for each of these too: the integral of its L
    fs_vector3 *firsts; // and that of L x
} fs_load_reading;

// Decides what the sum of all loads that act together stands for. Sets `spread_shares` at the
// layer's nodes: 1, or less under a point force that stands out from its neighbours.
fs_status fs_read_nodal_loads(fs_pool *pool, const fs_lineage *lineage, const fs_cover *cover,
                              const fs_load_layer *layer, int axis, const double sum[],
                              double spread_shares[], fs_load_reading *reading);

// Adds the fine mesh's loads for those of the first. This is linear in `given`, and each patch
// keeps its resultant. To keep its moment too, it may get a little load across the axis.
fs_status fs_spread_nodal_loads(const fs_load_reading *reading, const double given[],
                                bool keeps_moment, fs_vector3 spread[]);
