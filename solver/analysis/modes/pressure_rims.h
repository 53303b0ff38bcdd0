// Where a pressed surface ends freely, pressure that follows it has no potential. A cap on that rim
// would give it one. So the pressure follows as if the cap were there, and the force that the cap
// would take acts in reverse, with a fixed direction.
//
// That force can tip a short ring which is truly stable. So where caps make a part unstable, its
// true, unsymmetric tangent decides: it is stable until an eigenvalue passes 0. The search for
// those needs a definite matrix, in which springs across the rims take the place of the
// caps. A pipe that buckles even on them would flutter when free.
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

// Replaces it by that of the springs.
void fs_steady_rims(const fs_mesh *mesh, fs_capped_edges capped, fs_block_matrix *matrix);

// forces += what the true stiffness has beyond that with the springs, times x.
void fs_add_free_rim_forces(const fs_mesh *mesh, fs_capped_edges capped, const fs_vector3 x[],
                            fs_vector3 forces[]);
