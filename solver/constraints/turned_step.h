// A step's supports, relations and springs for small motions about a deformed state.
#pragma once

#include "solver/model/state.h"

typedef struct {
    // On the deformed shape. Its constraints are the given step's own unless they have turned.
    fs_step step;
    bool has_turned;
    // The same with the supports alone, whose values are what they have yet to move.
    fs_step supported;
    fs_vector3 *relation_gaps;
    double largest_gap; // of both kinds
} fs_turned_step;

// Sets the values of a step's supports to those that the displacements give them. On a curved
// support these are distances from the surface, or arcs around its axis.
void fs_measure_supports(const fs_step *step, const fs_deformation *deformation,
                         fs_constrained_node measured[]);

// It does not read the deformation's shape, but makes one.
fs_status fs_turn_step(fs_pool *pool, const fs_step *step, const fs_deformation *deformation,
                       fs_turned_step *turned, fs_error *error);
