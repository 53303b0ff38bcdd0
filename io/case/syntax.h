// Hands tokens to libconfig. Version 1.5 wraps large integers, refuses arrays that mix integers and
// reals, and says only "syntax error"; so it gets reals and lists, and mistakes are named first.
#pragma once

#include "io/case/tokens.h"

#include <libconfig.h>

enum { FS_MAX_NESTING = 32, FS_MAX_KEYS_IN_GROUP = 256 };

// Fills an initialised `config` with groups, lists, strings and reals. Each token goes on a line of
// its own, so that line n of libconfig is token n - 1.
fs_status fs_tokens_parse(const fs_tokens *tokens, config_t *config, fs_error *error);

// The tokens must be one value, and start with a bracket, a string or a number.
fs_status fs_tokens_check_value(const fs_tokens *tokens, fs_error *error);
fs_status fs_check_key_name(const fs_token *key, fs_error *error);
bool fs_starts_as_number(const fs_token *token);
bool fs_is_truth_value(const fs_token *token);
