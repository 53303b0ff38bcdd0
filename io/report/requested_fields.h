// The fields that only some cases have: safety factor, strain and cylindrical components.
#pragma once

#include "mesh/write/grid.h"
#include "solver/results/results.h"

enum { FS_MOST_REQUESTED_FIELDS = 4 };

// Appends them to fields[*count]. The pool owns the values that are computed for them.
fs_status fs_add_requested_fields(fs_pool *pool, const fs_model *model, const fs_results *results,
                                  fs_field fields[], int *count, fs_error *error);
