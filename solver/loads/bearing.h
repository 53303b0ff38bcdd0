// The pressure of a pin in a bore.
#pragma once

#include "mesh/round_surface.h"
#include "solver/fem/face_points.h"
#include "solver/model/description.h"

// Fits the bore to the selection's faces, and sets the forces at their points.
fs_status fs_find_bearing_forces(fs_pool *pool, const fs_model *model, const fs_load_entry *load,
                                 const fs_selection *selection, fs_round_surface *bore,
                                 fs_face_points *points, fs_warnings *warnings, fs_error *error);
