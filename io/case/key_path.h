// Finds what a path such as materials.steel.young leads to among the tokens of a case.
#pragma once

#include "io/case/tokens.h"

// Positions in the tokens. A key that the case lacks has an empty range where it can be added.
typedef struct {
    int value, end;
    bool has_key;    // its key and "=" are the two tokens before the value
    const char *key; // the path's last step, within the path
    int key_length;
    bool wants_small_letters; // for a key that is to be added
} fs_path_target;

// The tokens must follow the grammar. A failure is reported at `origin`.
fs_status fs_follow_path(const fs_tokens *tokens, const char *path, fs_location origin,
                         fs_path_target *target, fs_error *error);
