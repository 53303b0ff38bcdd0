// The stiffness of a pressure that stays normal to its face as the face moves.
#pragma once

#include "solver/analysis/modes/pressure_rims.h"
#include "solver/model/applied_load.h"

// Appends the load's faces with factor times its pressure, if it has any.
fs_status fs_list_pressed_faces(fs_pool *pool, const fs_mesh *mesh, const fs_applied_load *load,
                                double factor, fs_pressed_faces *list, fs_error *error);

// Adds the symmetric part of that stiffness, which is all of it where the surface is closed or its
// rim is fixed. This uses up the list. The matrix may start zeroed, and stays so if nothing
// follows. Unless `capped` is NULL, free rims get caps, and their edges are appended to it.
fs_status fs_add_pressure_stiffness(fs_pool *pool, const fs_step *step, fs_pressed_faces pressed,
                                    fs_capped_edges *capped, fs_block_matrix *matrix,
                                    fs_error *error);
