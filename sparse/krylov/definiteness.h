// Whether a symmetric B = A + C is positive definite, by conjugate gradients under a random load.
//
// While every direction has a positive curvature, the residual keeps at least the share that the
// load has of each eigenvector whose value is not positive. So a residual that has fallen far below
// any likely share shows that there is none. That takes no longer if the eigenvector is confined to
// a few unknowns, and only a few steps if C is small beside A.
#pragma once

#include "sparse/multigrid/setup.h"

// The solver's matrix is A times `scale`. If all its methods stall, the outcome is FS_UNPROVEN.
fs_status fs_judge_definiteness(fs_linear_solver *solver, double scale, fs_definiteness_test *test,
                                fs_error *error);
