// The natural modes or the buckling modes of one load case.
#pragma once

#include "solver/model/state.h"

// Unit motions of the whole model: along x, y and z, then about those axes through the origin.
enum { FS_MODE_DIRECTIONS = 6 };

typedef struct {
    int number;   // from 1; modes below a band of frequencies count too
    double value; // in cycles per time unit and 0 for a rigid motion; or the factor on the load
    double error; // relative: what the mesh may leave in the value
    double
        stiffness; // x'(K + the preloads' stiffness) x of the shape as it is scaled, over the mesh
    unsigned family; // see solver/constraints/symmetry.h

    // For all of the model's nodes, until the mode is written. A natural mode has x'M x = 1, and a
    // buckling mode a largest displacement of 1.
    fs_vector3 *shape;
    fs_vector3 *probes; // the shape at each of the model's probes

    // x'M r for each unit motion r. Its square is the effective mass. Here and in x'M x, M takes in
    // the mesh's mirror images.
    double participation[FS_MODE_DIRECTIONS];
} fs_mode;

// All zero for a load case that asks for no modes.
typedef struct {
    int count;
    fs_mode *items; // by ascending value
    fs_state solve; // the iterations, error, device and solver; no fields

    int rigid_count;   // the model's motions without strain, listed or not
    bool is_mechanism; // it moves without strain otherwise than as one free body
    double total_mass[FS_MODE_DIRECTIONS]; // r'M r

    // Negative: the factor at which the reversed load buckles the part, where the positive factors
    // ran out. Otherwise 0.
    double reversed_factor;

    bool pressure_follows; // in these buckling modes
} fs_modes;

// The first that is no rigid motion, or NULL.
static inline const fs_mode *fs_lowest_mode(const fs_modes *modes)
{
    for (int i = 0; i < modes->count; i++)
        if (modes->items[i].value > 0)
            return &modes->items[i];
    return NULL;
}

// 0 for a mechanism; else the lowest frequency above 0, or the lowest factor. Infinite if there is
// none.
static inline double fs_lowest_mode_value(const fs_modes *modes)
{
    if (modes->is_mechanism)
        return 0;
    const fs_mode *lowest = fs_lowest_mode(modes);
    return lowest ? lowest->value : INFINITY;
}
