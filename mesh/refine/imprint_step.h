// One change of a first mesh on the way to following a place.
#pragma once

#include "mesh/refine/imprint.h"
#include "mesh/refine/recut.h"

typedef struct {
    fs_pool pool;
    fs_imprints *imprints;
    const fs_mesh *mesh;
    double tolerance;
    fs_recut_plan plan;
    bool is_planned, is_put_off;
    fs_selection rest; // what the place's other conditions select
    bool *is_in_rest;  // for each node
} fs_imprint_step;

static inline fs_first_place fs_place_on_edge(const fs_index ends[2], double share)
{
    return (fs_first_place){2, {ends[0], ends[1]}, {1 - share, share}};
}
