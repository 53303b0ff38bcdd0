#include "solver/input/excerpt.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SHOWN_BEFORE = 70, SHOWN_IN_ALL = 100, SHOWN_OF_TOKEN = 60 };

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

int fs_printable_length(const char *text)
{
    const unsigned char first = (unsigned char)text[0];
    if (first < 0x80)
        return first >= ' ' && first != 0x7F;
    if (first < 0xC0 || first > 0xF4)
        return 0;
    const int length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    uint32_t code = first & (0x7FU >> length);
    for (int i = 1; i < length; i++) {
        if (!continues_character(text[i]))
            return 0;
        code = code << 6 | ((unsigned char)text[i] & 0x3FU);
    }
    const uint32_t least = length == 2 ? 0xA0 : length == 3 ? 0x800 : 0x10000;
    const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

int fs_shown_length(const fs_token *token)
{
    int length = token->length < SHOWN_OF_TOKEN ? token->length : SHOWN_OF_TOKEN;
    while (length > 0 && length < token->length && continues_character(token->text[length]))
        length--;
    return length;
}

static bool ends_line(char byte)
{
    return byte == '\n' || byte == '\r';
}

static void append_excerpt(fs_error *error, const fs_token *token)
{
    const char *const first = token->file->bytes, *const end = first + token->file->size;
    const char *at = token->text;
    while (at > first && !ends_line(at[-1]) && token->text - at < SHOWN_BEFORE)
        at--;
    while (at < token->text && (continues_character(*at) || *at == ' ' || *at == '\t'))
        at++;

    fs_error_append(error, "\n    ");
    int column = 0;
    for (int shown = 0; at < end && !ends_line(*at) && shown < SHOWN_IN_ALL; shown++) {
        const int length = fs_printable_length(at);
        column += at < token->text;
        if (length > 0)
            fs_error_append(error, "%.*s", length, at);
        else
            fs_error_append(error, "%c", *at == '\t' ? ' ' : '?');
        at += length > 0 ? length : 1;
    }
    fs_error_append(error, "\n    %*s^", column, "");
}

void fs_error_at_token(fs_error *error, const fs_token *token, const char *format, ...)
{
    char text[FS_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    const int first_line = (int)strcspn(text, "\n");
    fs_error_set(error, fs_token_location(token), "%.*s", first_line, text);
    append_excerpt(error, token);
    fs_error_append(error, "%s", text + first_line);
}
