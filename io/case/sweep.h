// A table of variants of a case: a column of names, one for each path, and perhaps remarks.
#pragma once

#include "io/case/overrides.h"

enum { FS_MAX_VARIANTS = 10000, FS_MAX_VARIANT_NAME_BYTES = 100 };

typedef struct {
    const char *name;
    const char *file_name; // the name's form in file names: distinct, whatever the letter case
    fs_overrides overrides;
} fs_variant;

typedef struct {
    int count;
    fs_variant *variants;
} fs_sweep;

fs_status fs_sweep_read(fs_pool *pool, const char *path, fs_sweep *sweep, fs_warnings *warnings,
                        fs_error *error);
