// Motions that strain nothing and that no support prevents.
#pragma once

#include "mesh/read/growing.h"
#include "solver/constraints/kinematics/explanation.h"

typedef FS_GROWING(fs_mechanism) fs_mechanisms;

fs_status fs_find_kinematics(fs_pool *pool, const fs_step *step, fs_kinematics *kinematics,
                             fs_error *error);

// Appends one for each set of linked parts that can move; if `found` is NULL, the first is
// FS_NO_ANSWER. `stands` may mark parts that are to stand still, or be NULL.
fs_status fs_find_mechanisms(fs_pool *pool, const fs_kinematics *kinematics, const bool stands[],
                             fs_mechanisms *found, fs_error *error);

// FS_NO_ANSWER if there is one, with a message that names the body and the motion. Bodies with
// contacts count as fixed: only the solution shows what holds them.
fs_status fs_check_mechanisms(const fs_step *step, fs_error *error);

// The number of independent ones.
fs_status fs_count_mechanisms(const fs_step *step, int *count, fs_error *error);
