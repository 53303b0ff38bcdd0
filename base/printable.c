#include "base/printable.h"

#include <stdio.h>
#include <string.h>

int fs_utf8_decode(const char *text, uint32_t *character)
{
    const unsigned char *bytes = (const unsigned char *)text;
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8)
        return 0;
    const int length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    *character &= 0x7FU >> length;
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *character = *character << 6 | (bytes[i] & 0x3F);
    }
    const bool surrogate = *character >= 0xD800 && *character <= 0xDFFF;
    return *character >= smallest[length] && *character <= 0x10FFFF && !surrogate ? length : 0;
}

static bool is_any(uint32_t character)
{
    (void)character;
    return true;
}

static bool is_visible(uint32_t character)
{
    const bool control = character < 0x20 || (character >= 0x7F && character < 0xA0);
    const bool directional = (character >= 0x202A && character <= 0x202E) ||
                             (character >= 0x2066 && character <= 0x2069);
    return !control && !directional;
}

static bool is_visible_or_layout(uint32_t character)
{
    return is_visible(character) || character == '\n' || character == '\t';
}

static fs_text escape_unless(bool (*stays)(uint32_t), const char *text)
{
    fs_text escaped;
    size_t used = 0;
    while (*text && used + sizeof "\\xFF" <= sizeof escaped.text) {
        uint32_t character;
        const int length = fs_utf8_decode(text, &character);
        if (length > 0 && stays(character)) {
            memcpy(escaped.text + used, text, length);
            used += length;
            text += length;
        } else {
            used +=
                snprintf(escaped.text + used, sizeof "\\xFF", "\\x%02X", (unsigned char)*text++);
        }
    }
    escaped.text[used] = '\0';
    return escaped;
}

void fs_drop_split_character(char *text)
{
    char *last = text;
    for (char *at = text; *at; at++)
        if ((*at & 0xC0) != 0x80)
            last = at;
    if (fs_utf8_decode(last, &(uint32_t){0}) == 0)
        *last = '\0';
}

fs_text fs_valid_utf8(const char *text)
{
    return escape_unless(is_any, text);
}

fs_text fs_printable(const char *name)
{
    return escape_unless(is_visible, name);
}

fs_text fs_printable_lines(const char *message)
{
    return escape_unless(is_visible_or_layout, message);
}
