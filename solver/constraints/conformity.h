// Joins elements that share their corners, but whose fields do not meet; see mesh/nonconforming.h.
#pragma once

#include "solver/constraints/equations.h"

// Adds the relations that let such a mesh pass the patch test, and marks split faces as covered.
// Raises a doubt where no relation can.
fs_status fs_join_nonconforming(fs_model *model, fs_equations *equations, fs_warnings *warnings,
                                fs_error *error);
