// The modes of the whole part, of which the mesh may be a half, a quarter or an eighth.
#pragma once

#include "solver/analysis/modes/stability.h"

// The natural or buckling modes that the request asks for: the lowest of all families. Raises a
// doubt where a plane that may be one of symmetry hides some.
fs_status fs_find_modes(fs_solver *solver, fs_pool *pool, const fs_study_description *study,
                        const fs_mode_request *request, fs_modes *modes, fs_error *error);

// fs_test_stability for all families. The solver keeps its set-up only if there is just one.
fs_status fs_test_whole_stability(fs_solver *solver, const fs_mode_request *request,
                                  double threshold, fs_stability *stability, fs_error *error);

// The same for the families that are antisymmetric about a face which is merely fixed along its
// normal, but looks like a cut. With a factor comes the name of the support that fixes that face.
fs_status fs_test_across_cuts(fs_solver *solver, const fs_mode_request *request, double threshold,
                              fs_stability *stability, const char **support, fs_error *error);
