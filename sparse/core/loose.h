// Multigrid and factors take a direction for held where its node's diagonal block is singular. If
// it is free in truth, they would answer another question.
#pragma once

#include "base/error.h"
#include "sparse/algebra.h"

// Takes the blocks of F D F. FS_NO_ANSWER if one is not definite in the free directions, but for
// idle unknowns, which have no stiffness at all. Their marks are NULL if there are none.
fs_status fs_find_idle_unknowns(fs_pool *pool, const fs_operator *a, const double *diagonal,
                                bool **is_idle, fs_failure *failure, fs_error *error);

fs_status fs_refuse_loose(size_t unknown, fs_failure *failure, fs_error *error);
