// Whether a nonlinear equilibrium is stable.
#pragma once

#include "solver/analysis/nonlinear/newton.h"
#include "solver/model/description.h"

// At the end of a converged attempt, and with planes of symmetry in every family of modes. If it
// is stable, `softest` is where it would give way first.
fs_status fs_test_equilibrium(fs_newton *newton, const fs_description *description, bool *is_stable,
                              fs_vector3 *softest, fs_error *error);
