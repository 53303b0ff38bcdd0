// The dual mortar method as weights: each dependent node follows the masters near it.
#pragma once

#include "solver/model/equations.h"
#include "solver/mortar/search.h"

// What lasts from one interface to the next. Each array has an entry for each node.
typedef struct {
    const fs_mesh *mesh;
    uint8_t *roles; // in the interfaces so far
    fs_index *places; // work space of each thread
    double *weights;  // likewise
    fs_index *masters;
} fs_mortar;

fs_status fs_mortar_create(fs_pool *pool, const fs_mesh *mesh, fs_mortar *mortar, fs_error *error);

// Adds a relation for each dependent node of one interface, and the tied area to `area`. The
// overlaps of one dependent face are adjacent.
fs_status fs_tie_interface(const fs_mortar *mortar, fs_overlaps overlaps, const fs_entry *entry,
                           fs_equations *equations, double *area, fs_error *error);
