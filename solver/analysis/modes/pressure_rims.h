// Where a pressed surface ends freely, pressure that follows it has no potential. A cap on that rim
// would give it one. So the pressure follows as if the cap were there, and the force that the cap
// would take acts in reverse, with a fixed direction.
//
// That is the truth for a pipe that a piston seals. But the force can also tip a short ring which
// is stable, and there the true, unsymmetric tangent decides: the part is stable until an
// eigenvalue passes 0. Work with that tangent needs a definite matrix, in which springs across the
// rims take the place of the caps. A pipe that buckles even on them would flutter when free.
#pragma once

#include "mesh/read/growing.h"
#include "solver/model/step.h"

typedef struct {
    fs_face face;
    double pressures[FS_MAX_FACE_RULE_POINTS]; // at the points of its rule
} fs_pressed_face;

typedef FS_GROWING(fs_pressed_face) fs_pressed_faces;

typedef enum { FS_WITH_CAPS, FS_WITH_SPRINGS } fs_rim_form;

// The edges of one rim follow each other in a list.
typedef struct {
    int node_count;
    fs_index nodes[3]; // anticlockwise about the pressed face: the start, the end and any middle
    fs_vector3 positions[3];
    double pressure;
    fs_vector3 normal; // of the cap
    unsigned mirrors;  // at which its rim ends
    bool is_last;      // of its rim
    fs_rim_form form;  // in which the pressure's matrix has it
} fs_capped_edge;

typedef FS_GROWING(fs_capped_edge) fs_capped_edges;

// The faces must be distinct. A flat surface is its own cap, so if its rim is free it is removed.
fs_status fs_cap_free_rims(fs_pool *pool, const fs_step *step, fs_pressed_faces *pressed,
                           fs_capped_edges *capped, fs_error *error);
