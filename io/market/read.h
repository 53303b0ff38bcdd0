// Matrix Market files.
#pragma once

#include "base/platform.h"
#include "sparse/algebra.h"

enum { FS_MOST_MARKET_ROWS = 200000000 };

typedef struct {
    int32_t row, column; // from 0
    double value;
} fs_market_entry;

// As in the file, with any repeats.
typedef struct {
    const char *path;
    int32_t rows, columns, count;
    int mirror; // the factor that gives the other triangle, or 0
    fs_market_entry *entries;
} fs_market_matrix;

fs_status fs_market_parse(fs_pool *pool, const fs_file *file, fs_market_matrix *matrix,
                          fs_error *error);
fs_status fs_market_read(fs_pool *pool, const char *path, fs_market_matrix *matrix,
                         fs_error *error);

fs_status fs_market_to_csr(fs_pool *pool, const fs_market_matrix *matrix, fs_csr *csr,
                           fs_error *error);

// Column after column.
fs_status fs_market_to_dense(fs_pool *pool, const fs_market_matrix *matrix, double **values,
                             fs_error *error);
