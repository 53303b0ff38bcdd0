// fesolve matrix A.mtx [b.mtx].
#pragma once

#include "app/options.h"

#include <stdio.h>

// Shows what it solved and wrote; a failure is left in `error`.
fs_status fs_solve_matrix(const fs_options *options, fs_device *device, FILE *out, FILE *err,
                          fs_error *error);
