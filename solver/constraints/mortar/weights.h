// The dual mortar method as weights: each dependent node follows the masters near it.
#pragma once

#include "solver/constraints/equations.h"
#include "solver/constraints/mortar/search.h"

// What lasts from one interface to the next. Each array has an entry for each node.
typedef struct {
    const fs_mesh *mesh;
    uint8_t *roles;   // in the interfaces so far
    fs_index *places; // work space of each thread
    double *weights;  // likewise
    fs_index *masters;
} fs_mortar;

fs_status fs_mortar_create(fs_pool *pool, const fs_mesh *mesh, fs_mortar *mortar, fs_error *error);

// Whether earlier interfaces have left the face nodes that can follow.
bool fs_face_may_follow(const fs_mortar *mortar, const fs_tie_face *face);

typedef struct {
    double tied;
    double left_out; // for lack of a node near it that can follow
} fs_tied_area;

// Adds a relation for each dependent node of one interface, and its overlap to `area`. The
// overlaps of one dependent face are adjacent. With a conductance above 0, each gets a crossing
// too.
fs_status fs_tie_interface(const fs_mortar *mortar, fs_overlaps overlaps, const fs_entry *entry,
                           double conductance, fs_equations *equations, fs_tied_area *area,
                           fs_error *error);
