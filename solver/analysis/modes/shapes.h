// From eigenvectors to the shapes that users see.
#pragma once

#include "solver/analysis/eigenpairs.h"
#include "solver/analysis/modes/analyses.h"
#include "solver/fem/mass.h"

// One mode for each pair, without its value. FS_NO_ANSWER if the preload has buckled the part.
fs_status fs_take_modes(fs_pool *pool, const fs_mode_request *request, const fs_eigenpairs *pairs,
                        fs_modes *modes, fs_error *error);

void fs_scale_mode(const fs_model *model, double factor, fs_mode *mode);

// Sets the participations and the total masses. Any mixture of modes with one frequency is a mode
// too, so these are mixed to take up x, y, z and the rotations one after another. With mirrors,
// the shapes are scaled to the whole part, and the totals are the family's share of the whole's.
fs_status fs_find_participations(const fs_mass *mass, fs_modes *modes, fs_error *error);

// The first direction in which the mode has a notable effective mass, or FS_MODE_DIRECTIONS.
int fs_first_direction(const fs_modes *modes, const fs_mode *mode);

// Fixes the signs, and evaluates the probes.
fs_status fs_finish_shapes(fs_pool *pool, const fs_model *model, fs_modes *modes, fs_error *error);
