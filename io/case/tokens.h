// The tokens of a case file and of the files that it includes, each with its place in the text.
#pragma once

#include "base/platform.h"

enum { FS_MAX_CASE_BYTES = 4 << 20, FS_MAX_CASE_FILES = 256, FS_MAX_INCLUDE_DEPTH = 16 };

// A bracket or one of "=:,;" has its own character as its kind.
enum {
    FS_TOKEN_END = 0,
    FS_TOKEN_WORD = 'w', // a key, a number, or a mistake
    FS_TOKEN_STRING = '"',
};

typedef struct {
    char kind;
    int length;
    const char *text; // in the file's bytes; a string with its quotes, if it has any
    const fs_file *file;
    long line;
    const char *origin; // of an override: what messages name instead of the file
} fs_token;

// Starts zeroed. The last token is FS_TOKEN_END.
typedef struct {
    int count;
    fs_token *items;
    int file_count;
    fs_file *files;
} fs_tokens;

// Drops comments and byte-order marks, and puts each included file's tokens in its place.
fs_status fs_tokens_read(fs_pool *pool, const char *path, fs_tokens *tokens, fs_warnings *warnings,
                         fs_error *error);

// The tokens from `start` to the end of its file, which includes no other.
fs_status fs_tokens_scan(fs_pool *pool, fs_token start, fs_tokens *tokens, fs_error *error);

static inline fs_location fs_token_location(const fs_token *token)
{
    return (fs_location){token->origin ? token->origin : token->file->path, token->line};
}

// The path `name`, taken from the folder of the file in which `token` stands.
fs_status fs_token_path(fs_pool *pool, const fs_token *token, const char *name, const char **path,
                        fs_error *error);
