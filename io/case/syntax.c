#include "io/case/syntax.h"

#include "io/case/excerpt.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The square of any number stays finite.
static const double LARGEST_NUMBER = 1e150;

enum { NUMBER_BYTES = 26 }; // "%.17e" and a line end

// Walks the tokens as libconfig's grammar does, and writes what libconfig will read.
typedef struct {
    const fs_token *next;
    char *written;
    int depth;
    fs_error *error;
} translator;

static bool is_one_of(const fs_token *token, const char *kinds)
{
    return token->kind != FS_TOKEN_END && strchr(kinds, token->kind);
}

bool fs_starts_as_number(const fs_token *token)
{
    const char *at = token->text + (*token->text == '+' || *token->text == '-');
    return token->kind == FS_TOKEN_WORD && isdigit((unsigned char)at[*at == '.']);
}

static bool is_key(const fs_token *token)
{
    return token->kind == FS_TOKEN_WORD && is_one_of(token + 1, "=:");
}

static bool on_same_line(const fs_token *a, const fs_token *b)
{
    return a->file == b->file && a->line == b->line;
}

static void quote_bare_text(translator *to, const fs_token *token)
{
    *to->written++ = '"';
    for (int i = 0; i < token->length; i++) {
        if (token->text[i] == '"' || token->text[i] == '\\')
            *to->written++ = '\\';
        *to->written++ = token->text[i];
    }
    *to->written++ = '"';
    *to->written++ = '\n';
}

static void copy_token(translator *to)
{
    const fs_token *token = to->next++;
    if (token->kind == FS_TOKEN_STRING && *token->text != '"') {
        quote_bare_text(to, token);
        return;
    }
    const char *text = token->kind == '[' ? "(" : token->kind == ']' ? ")" : token->text;
    memcpy(to->written, text, (size_t)token->length);
    to->written += token->length;
    *to->written++ = '\n';
}

static fs_status reject_number(const fs_token *token, const char *rest, fs_error *error)
{
    const char *advice = "Write the number alone, without a unit; put text in double quotes.";
    if ((*rest == 'D' || *rest == 'd') && rest[1] != '\0' && strchr("+-0123456789", rest[1]))
        advice = "Write the exponent with e, not with Fortran's D: 1.0e-3.";
    else if (strchr("*/^+-x", *rest) || strncmp(rest, "\u00D7", 2) == 0)
        advice = "There is no arithmetic: write the result, with an exponent as in 2.1e5.";
    else if (strchr("._", *rest))
        advice = "Write it with one decimal point and no thousands separators.";
    return FS_REJECT_TOKEN(error, token, "%.*s is not a number\n%s", FS_TOKEN_TEXT(token), advice);
}

static fs_status translate_number(translator *to)
{
    const fs_token *token = to->next++;
    char *rest;
    errno = 0;
    const double value = strtod(token->text, &rest);
    if (errno == ERANGE || fabs(value) > LARGEST_NUMBER)
        return FS_REJECT_TOKEN(to->error, token,
                               "%.*s is out of range\nKeep numbers between 1e-300 and %g in size.",
                               FS_TOKEN_TEXT(token), LARGEST_NUMBER);
    // libconfig marks long integers with L or LL.
    rest += *rest == 'L';
    rest += *rest == 'L';
    if (rest != token->text + token->length)
        return reject_number(token, rest, to->error);

    const fs_token *after = to->next;
    if (on_same_line(token, after) && fs_starts_as_number(after))
        return FS_REJECT_TOKEN(to->error, after,
                               "two numbers with only a space between them\nSeparate the numbers "
                               "of a list with commas, and use no thousands separators.");
    if (on_same_line(token, after) && after->kind == FS_TOKEN_WORD && !is_key(after))
        return FS_REJECT_TOKEN(to->error, after,
                               "%.*s follows a number\nWrite the number alone, without a unit or "
                               "arithmetic. A comment starts with #.",
                               FS_TOKEN_TEXT(after));
    to->written += snprintf(to->written, NUMBER_BYTES + 1, "%.17e\n", value);
    return FS_OK;
}

static char closer_of(const fs_token *opening)
{
    return opening->kind == '(' ? ')' : opening->kind == '[' ? ']' : '}';
}

static fs_status reject_unclosed(const translator *to, const fs_token *opening)
{
    if (to->next->kind == FS_TOKEN_END)
        return FS_REJECT_TOKEN(to->error, opening,
                               "this bracket is never closed\nAdd the missing %c.",
                               closer_of(opening));
    return FS_REJECT_TOKEN(to->error, to->next,
                           "the bracket %c of line %ld is still open here\nAdd the missing %c%s.",
                           opening->kind, opening->line, closer_of(opening),
                           is_key(to->next) ? ", or put the keys of each entry in { }" : "");
}

static fs_status translate_value(translator *to);

static fs_status check_list_goes_on(const translator *to, const fs_token *opening)
{
    const fs_token *token = to->next;
    if (token->kind == FS_TOKEN_END || is_one_of(token, ")]}") || is_key(token))
        return reject_unclosed(to, opening);
    if (token->kind == ';')
        return FS_REJECT_TOKEN(to->error, token,
                               "a semicolon inside the bracket %c of line %ld\nSeparate the items "
                               "of a list with commas, or add the missing %c.",
                               opening->kind, opening->line, closer_of(opening));
    return FS_OK;
}

static fs_status translate_items(translator *to, const fs_token *opening)
{
    if (to->next->kind == closer_of(opening))
        return FS_OK;
    for (;;) {
        FS_TRY(check_list_goes_on(to, opening));
        FS_TRY(translate_value(to));
        if (to->next->kind == closer_of(opening))
            return FS_OK;
        FS_TRY(check_list_goes_on(to, opening));
        if (to->next->kind != ',')
            return FS_REJECT_TOKEN(to->error, to->next,
                                   "a comma is missing before this\n"
                                   "Separate the items of a list with commas.");
        if (to->next[1].kind == closer_of(opening))
            return FS_REJECT_TOKEN(to->error, to->next,
                                   "a trailing comma after the last item of a list\nRemove it.");
        copy_token(to);
    }
}

bool fs_is_truth_value(const fs_token *token)
{
    return (token->length == 4 && strncasecmp(token->text, "true", 4) == 0) ||
           (token->length == 5 && strncasecmp(token->text, "false", 5) == 0);
}

static bool is_key_name(const fs_token *token)
{
    for (int i = 0; i < token->length; i++) {
        const unsigned char letter = (unsigned char)token->text[i];
        if (!isalpha(letter) && (i == 0 || !(isdigit(letter) || letter == '_' || letter == '-')))
            return false;
    }
    return !fs_is_truth_value(token);
}

fs_status fs_check_key_name(const fs_token *key, fs_error *error)
{
    if (is_key_name(key))
        return FS_OK;
    return FS_REJECT_TOKEN(error, key,
                           "%.*s cannot be a key\nA key has only letters, digits, - and _: add no "
                           "space and no unit.",
                           FS_TOKEN_TEXT(key));
}

// `opening` is NULL at the top of the file.
static fs_status check_key(const translator *to, const fs_token *opening)
{
    const fs_token *token = to->next;
    if (token->kind == FS_TOKEN_WORD && is_key_name(token)) {
        if (is_key(token))
            return FS_OK;
        return FS_REJECT_TOKEN(to->error, token,
                               "= is missing after %.*s\nWrite key = value; with no space in the "
                               "key. A comment starts with #.",
                               FS_TOKEN_TEXT(token));
    }
    if (opening && (token->kind == FS_TOKEN_END || is_one_of(token, ")]{")))
        return reject_unclosed(to, opening);
    if (is_one_of(token, ")]}"))
        return FS_REJECT_TOKEN(to->error, token,
                               "this bracket closes nothing\nRemove it, or add its partner.");
    if (is_one_of(token, ",;"))
        return FS_REJECT_TOKEN(to->error, token, "a stray %c\nRemove it. A comment starts with #.",
                               token->kind);
    return FS_REJECT_TOKEN(to->error, token,
                           "%.*s stands where a key should\nWrite key = value; with no quotes "
                           "around the key, and lists in ( ). A comment starts with #.",
                           FS_TOKEN_TEXT(token));
}

static fs_status translate_terminator(translator *to)
{
    const fs_token *token = to->next;
    if (token->kind == ',' && fs_starts_as_number(token - 1) && fs_starts_as_number(token + 1))
        return FS_REJECT_TOKEN(to->error, token,
                               "a decimal comma or a thousands separator in a number\nWrite 0.3 "
                               "and 210000 like this, and put a list of numbers in ( ).");
    if (is_one_of(token, ",;"))
        copy_token(to);
    return FS_OK;
}

static fs_status translate_settings(translator *to, const fs_token *opening)
{
    for (int count = 0; to->next->kind != (opening ? '}' : FS_TOKEN_END); count++) {
        FS_TRY(check_key(to, opening));
        if (count == FS_MAX_KEYS_IN_GROUP)
            return FS_REJECT_TOKEN(to->error, to->next,
                                   "more than %d keys side by side\nRemove those not needed.",
                                   FS_MAX_KEYS_IN_GROUP);
        copy_token(to);
        copy_token(to);
        FS_TRY(translate_value(to));
        FS_TRY(translate_terminator(to));
    }
    return FS_OK;
}

static fs_status translate_brackets(translator *to)
{
    const fs_token *opening = to->next;
    if (++to->depth > FS_MAX_NESTING)
        return FS_REJECT_TOKEN(to->error, opening,
                               "brackets are nested more than %d deep\nRemove those not needed.",
                               FS_MAX_NESTING);
    copy_token(to);
    FS_TRY(opening->kind == '{' ? translate_settings(to, opening) : translate_items(to, opening));
    copy_token(to);
    to->depth--;
    return FS_OK;
}

static fs_status translate_value(translator *to)
{
    const fs_token *token = to->next;
    if (is_one_of(token, "([{"))
        return translate_brackets(to);
    if (fs_starts_as_number(token))
        return translate_number(to);
    if (fs_is_truth_value(token)) {
        copy_token(to);
        return FS_OK;
    }
    if (token->kind == FS_TOKEN_WORD && (on_same_line(token - 1, token) || !is_key(token)))
        return FS_REJECT_TOKEN(to->error, token,
                               "%.*s is neither a number nor text in quotes\n"
                               "Put names and paths in double quotes; write numbers like -2.5e3.",
                               FS_TOKEN_TEXT(token));
    if (token->kind != FS_TOKEN_STRING)
        return FS_REJECT_TOKEN(to->error, token - 1,
                               "a value is missing after this\n"
                               "Give a number, text in double quotes, or a list in ( ).");
    while (to->next->kind == FS_TOKEN_STRING) // libconfig joins them
        copy_token(to);
    return FS_OK;
}

// Room for the translation, even if every byte of bare text needs an escape.
static char *allocate_text(fs_pool *pool, const fs_tokens *tokens)
{
    size_t size = 1;
    for (int i = 0; i < tokens->count; i++)
        size +=
            fs_starts_as_number(&tokens->items[i]) ? NUMBER_BYTES : 2 * tokens->items[i].length + 3;
    return FS_NEW(pool, char, size);
}

fs_status fs_tokens_check_value(const fs_tokens *tokens, fs_error *error)
{
    FS_SCRATCH(scratch);
    translator to = {
        .next = tokens->items, .written = allocate_text(&scratch, tokens), .error = error};
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(translate_value(&to));
    const fs_token *after = to.next;
    FS_TRY(translate_terminator(&to));
    if (after->kind != FS_TOKEN_END)
        return FS_REJECT_TOKEN(error, after,
                               "%.*s follows the value\nGive one value: a number, text, a list in "
                               "( ) or keys in { }. Put a formula in double quotes.",
                               FS_TOKEN_TEXT(after));
    return FS_OK;
}

fs_status fs_tokens_parse(const fs_tokens *tokens, config_t *config, fs_error *error)
{
    FS_SCRATCH(scratch);
    char *text = allocate_text(&scratch, tokens);
    FS_CHECK_MEMORY(&scratch, error);

    translator to = {.next = tokens->items, .written = text, .error = error};
    FS_TRY(translate_settings(&to, NULL));
    if (config_read_string(config, text) == CONFIG_TRUE)
        return FS_OK;
    // The grammar has been checked, so what libconfig refuses is a key that its group already has.
    const fs_token *token = &tokens->items[config_error_line(config) - 1];
    return FS_REJECT_TOKEN(error, token,
                           "%s: %.*s is given twice\nKeep one. Several entries share one list: "
                           "loads = ( { ... }, { ... } );",
                           config_error_text(config), FS_TOKEN_TEXT(token));
}
