#include "io/case/excerpt.h"

#include "base/printable.h"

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
    uint32_t character;
    const int length = fs_utf8_decode(text, &character);
    return character < ' ' || (character >= 0x7F && character < 0xA0) ? 0 : length;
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
