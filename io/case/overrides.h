// Values that replace those of a case file, or add to them, from the command line or a sweep.
#pragma once

#include "io/case/tokens.h"

enum { FS_MAX_OVERRIDES = 256, FS_MAX_OVERRIDE_BYTES = 64 << 10 };

typedef struct {
    const char *path;   // "loads.tip.force.z"
    const char *value;  // in the case file's syntax, but text needs no quotes
    fs_location origin; // the option, or the line of the table
} fs_override;

typedef struct {
    int count;
    const fs_override *items;
} fs_overrides;

// Edits the tokens of a case, in order, so that each value is read and checked as if the file had
// it. The new tokens borrow from the overrides.
fs_status fs_tokens_override(fs_pool *pool, fs_overrides overrides, fs_tokens *tokens,
                             fs_error *error);
