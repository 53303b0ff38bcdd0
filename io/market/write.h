// Writes Matrix Market files, with all digits. A comment is whole lines that begin with %.
#pragma once

#include "base/numeric/block_matrix.h"
#include "base/platform.h"

// How our files begin.
#define FS_MARKET_ARRAY "%%MatrixMarket matrix array real general\n% fesolve "
#define FS_MARKET_SYMMETRIC "%%MatrixMarket matrix coordinate real symmetric\n% fesolve "

fs_status fs_market_write_array(fs_output *output, const char *comment, fs_index rows, int count,
                                double *const columns[], fs_error *error);

// The lower triangle of factor * matrix, less its zeros.
fs_status fs_market_write_symmetric(fs_output *output, const char *comment,
                                    const fs_block_matrix *matrix, double factor, fs_error *error);
