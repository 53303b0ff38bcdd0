// Chooses the relations that reach the solver as conditions.
#pragma once

#include "solver/constraints/elimination.h"

// Leaves the count at 0 where the model's constraint matrix serves as it is.
fs_status fs_set_long_relations_apart(fs_pool *pool, const fs_step *step, fs_long_relations *apart,
                                      fs_error *error);
