// Users' names and paths, made fit for a terminal or a UTF-8 file.
#pragma once

#include "base/error.h"

// The length of the character at `text`, or 0 if its bytes are not UTF-8.
int fs_utf8_decode(const char *text, uint32_t *character);

// Ends a text that was cut at a count of bytes with its last whole character.
void fs_drop_split_character(char *text);

// Returned by value, for use within one expression: puts(fs_printable(name).text).
typedef struct {
    char text[2 * FS_MESSAGE_SIZE];
} fs_text;

// Bytes that are not UTF-8 become escapes such as \xE9. What does not fit is cut off.
fs_text fs_valid_utf8(const char *text);

// So do control characters, and those that turn the direction of writing.
fs_text fs_printable(const char *name);

// The same, but line breaks and tabs stay.
fs_text fs_printable_lines(const char *message);
