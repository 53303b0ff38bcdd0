// Small motions about a state with contact: closed points stay closed, and open ones open.
#pragma once

#include "solver/model/state.h"

// The deformation whose contacts the step's small motions meet, or NULL.
const fs_deformation *fs_state_in_contact(const fs_step *step);

// Unless the step keeps its free motions, springs anchor those that the closed points leave. The
// matrix may be without values.
fs_status fs_find_closed_stiffness(fs_pool *pool, const fs_step *step, fs_block_matrix *matrix,
                                   fs_error *error);

// The number of independent motions that this stiffness leaves free.
fs_status fs_count_motions_in_contact(const fs_step *step, int *count, fs_error *error);
