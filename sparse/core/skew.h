// Held directions that lie skew to the axes.
//
// Products leave reactions in the held directions, and the preconditioner is zero there. But in
// float a skew direction is zero only to rounding, so that its reaction would keep the residual's
// norm from falling below about 1e-4. Products in float therefore drop those reactions.
#pragma once

#include "base/numeric/block_matrix.h"
#include "sparse/algebra.h"

// matrix += F - I, at the nodes whose projector F is not diagonal. The matrix may lack values, and
// stays as it is without such nodes.
fs_status fs_drop_skew_reactions(fs_pool *pool, const fs_operator *given, fs_block_matrix *matrix,
                                 fs_error *error);
