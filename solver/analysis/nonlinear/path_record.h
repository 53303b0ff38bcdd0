// What a path leaves: the record of its increments, and a state that results can read.
#pragma once

#include "solver/analysis/nonlinear/load_path.h"

// Appends the converged iterate, whose loads are the state's. The list has room for it.
fs_status fs_record_increment(fs_pool *pool, const fs_loading_state *state,
                              const fs_iterate *iterate, fs_load_path *path, fs_error *error);

// With what sections and joints need to know of the loads.
fs_status fs_complete_step(fs_pool *pool, const fs_ramp *ramp, const fs_loading_state *state,
                           double factor, fs_load_case *moved, fs_step *step, fs_error *error);

// Copies the iterate. The result's state has all but its fields already.
fs_status fs_keep_path_end(fs_pool *pool, const fs_ramp *ramp, const fs_iterate *end,
                           fs_end_state *result, fs_error *error);

// Where the plastic strain is highest, or without any, where the last increment moved most.
fs_vector3 fs_place_of_failure(const fs_step *step, const fs_vector3 last_increment[]);
