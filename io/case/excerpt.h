// Errors that show the line of a case file and point at the token.
#pragma once

#include "io/case/tokens.h"

// The excerpt goes below the first line of the message.
void fs_error_at_token(fs_error *error, const fs_token *token, const char *format, ...)
    FS_PRINTF(3);

#define FS_REJECT_TOKEN(error, token, ...)                                                         \
    (fs_error_at_token(error, token, __VA_ARGS__), FS_BAD_INPUT)

// The arguments of "%.*s" that print a token, or the start of a long one.
#define FS_TOKEN_TEXT(token) fs_shown_length(token), (token)->text
int fs_shown_length(const fs_token *token);

// The number of bytes in the UTF-8 character at `text`; 0 for a control character or other bytes.
int fs_printable_length(const char *text);
