// Where a pressed surface ends freely, pressure that follows it has no potential. A cap on that rim
// would give it one. So the pressure follows as if the cap were there, and the force that the cap
// would take acts in reverse, with a fixed direction.
#pragma once

#include "mesh/read/growing.h"
#include "solver/model/step.h"

typedef struct {
    fs_face face;
    double pressures[FS_MAX_FACE_RULE_POINTS]; // at the points of its rule
} fs_pressed_face;

typedef FS_GROWING(fs_pressed_face) fs_pressed_faces;

typedef struct {
    fs_index nodes[3]; // anticlockwise about the pressed face: the start, the end, the middle or -1
    double pressure;
    fs_vector3 normal; // of the cap
} fs_capped_edge;

typedef FS_GROWING(fs_capped_edge) fs_capped_edges;

// The faces must be distinct. A flat surface is its own cap, so if its rim is free it is removed.
fs_status fs_cap_free_rims(fs_pool *pool, const fs_step *step, fs_pressed_faces *pressed,
                           fs_capped_edges *capped, fs_error *error);

// Adds the caps' stiffness to a matrix that has blocks for the pressed faces.
void fs_add_cap_stiffness(const fs_mesh *mesh, fs_capped_edges capped, fs_block_matrix *matrix);
