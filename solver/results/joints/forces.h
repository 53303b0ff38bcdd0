// The force and moment through each joint, from nodal forces, so that every body is in balance.
#pragma once

#include "solver/results/results.h"

// Sets the results' `joints`.
fs_status fs_sum_joint_forces(fs_pool *pool, const fs_step *step, fs_results *results,
                              fs_error *error);
