#include "io/case/overrides.h"

#include "io/case/excerpt.h"
#include "io/case/key_path.h"
#include "io/case/syntax.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Separators are left to the reader of numbers, which says what is wrong with them.
static bool looks_like_number(const char *value)
{
    char *rest;
    (void)strtod(value, &rest);
    return !*rest || !value[strspn(value, "0123456789+-.,eE ")];
}

// What starts with a digit, such as 2mm.msh, is text only where it replaces text.
static bool is_bare_text(const fs_token *value, bool replaces_text)
{
    if (!*value->text || strchr("\"([{", *value->text))
        return false;
    if (!replaces_text && fs_is_truth_value(value))
        return false;
    return !fs_starts_as_number(value) || (replaces_text && !looks_like_number(value->text));
}

static fs_status take_bare_text(fs_pool *pool, const fs_token *text, fs_tokens *value,
                                fs_error *error)
{
    for (const char *at = text->text; *at; at += fs_printable_length(at))
        if (fs_printable_length(at) == 0)
            return FS_REJECT_TOKEN(error, text,
                                   "the value has a control character, or bytes that are not UTF-8"
                                   "\nGive plain text on one line.");
    *value = (fs_tokens){.count = 2, .items = FS_NEW(pool, fs_token, 2)};
    FS_CHECK_MEMORY(pool, error);
    value->items[0] = *text;
    value->items[0].kind = FS_TOKEN_STRING;
    return FS_OK;
}

// `start` is the whole text of the value, as one word. The last token is FS_TOKEN_END.
static fs_status scan_value(fs_pool *pool, const fs_token *start, bool replaces_text,
                            fs_tokens *value, fs_error *error)
{
    if (is_bare_text(start, replaces_text))
        return take_bare_text(pool, start, value, error);
    FS_TRY(fs_tokens_scan(pool, *start, value, error));
    if (value->count == 1)
        return FS_REJECT_TOKEN(error, start,
                               "the value is missing\nGive a number, text or a list.");
    for (fs_token *token = value->items + 1; token < value->items + value->count; token++)
        if (token->kind == FS_TOKEN_WORD && strchr("([,=:", token[-1].kind) &&
            token[1].kind != '=' && token[1].kind != ':' && !fs_starts_as_number(token) &&
            !fs_is_truth_value(token))
            token->kind = FS_TOKEN_STRING;
    return fs_tokens_check_value(value, error);
}

static fs_token *append(fs_token *to, const fs_token *from, int count)
{
    memcpy(to, from, (size_t)count * sizeof *to);
    return to + count;
}

// A heading may have capitals where the case has none.
static const char *respell_key(const fs_tokens *tokens, const fs_path_target *target, char *key)
{
    if (target->has_key)
        memcpy(key, tokens->items[target->value - 2].text, (size_t)target->key_length);
    for (int i = 0; target->wants_small_letters && i < target->key_length; i++)
        key[i] = (char)tolower((unsigned char)key[i]);
    return key;
}

static fs_status apply(fs_pool *pool, const fs_override *override, fs_tokens *tokens,
                       fs_error *error)
{
    const size_t path_length = strlen(override->path), value_length = strlen(override->value);
    if (path_length + value_length > FS_MAX_OVERRIDE_BYTES)
        return FS_REJECT(error, override->origin,
                         "the value is longer than %d bytes\nPut it in the case file.",
                         FS_MAX_OVERRIDE_BYTES);
    fs_path_target target;
    FS_TRY(fs_follow_path(tokens, override->path, override->origin, &target, error));

    // Messages quote this line. It has the case's path, so that files are found from there.
    fs_file *line = FS_NEW(pool, fs_file, 1);
    char *text = fs_format(pool, "%s = %s", override->path, override->value);
    FS_CHECK_MEMORY(pool, error);
    *line = (fs_file){tokens->files[0].path, text, strlen(text)};
    fs_token key = {FS_TOKEN_WORD, .file = line, .line = override->origin.line,
                    .origin = override->origin.file};
    fs_token equals = key, start = key;
    equals.kind = '=';
    equals.length = 1;
    equals.text = text + path_length + 1;
    start.text = equals.text + 1 + strspn(equals.text + 1, " \t\r\n");
    start.length = (int)strlen(start.text);

    const bool is_new = target.value == target.end;
    fs_tokens value = {0};
    FS_TRY(scan_value(pool, &start, !is_new && tokens->items[target.value].kind == FS_TOKEN_STRING,
                      &value, error));
    fs_token *const edited = FS_NEW(pool, fs_token, tokens->count + value.count + 2);
    FS_CHECK_MEMORY(pool, error);
    fs_token *end = append(edited, tokens->items, target.value - 2 * target.has_key);
    if (target.key) {
        key.text = respell_key(tokens, &target, text + (target.key - override->path));
        key.length = target.key_length;
        FS_TRY(fs_check_key_name(&key, error));
        *end++ = key;
        *end++ = equals;
    }
    end = append(end, value.items, value.count - 1);
    end = append(end, tokens->items + target.end, tokens->count - target.end);
    fs_release(pool, tokens->items);
    tokens->items = edited;
    tokens->count = (int)(end - edited);
    return FS_OK;
}

fs_status fs_tokens_override(fs_pool *pool, fs_overrides overrides, fs_tokens *tokens,
                             fs_error *error)
{
    if (overrides.count == 0)
        return FS_OK;
    config_t as_written __attribute__((cleanup(config_destroy)));
    config_init(&as_written);
    FS_TRY(fs_tokens_parse(tokens, &as_written, error));
    for (int i = 0; i < overrides.count; i++)
        FS_TRY(apply(pool, &overrides.items[i], tokens, error));
    return FS_OK;
}
