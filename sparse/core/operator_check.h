// Rejects what a caller's operator, or its assembly, gets wrong in shape.
#pragma once

#include "sparse/algebra.h"

// With its `pieces` as the only set, if it has no others. The checks and solvers take this form.
fs_operator fs_operator_in_sets(const fs_operator *given);

fs_status fs_check_operator(const fs_operator *a, bool needs_glsl, fs_error *error);
fs_status fs_check_assembly(const fs_operator *a, bool may_coarsen, const fs_assembly *assembly,
                            fs_error *error);
