#include "io/case/key_path.h"

#include "base/suggest.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

// One step of a path: a key, a name or a position. [2] is only a position, and "2" only a name.
typedef struct {
    const char *text;
    int length;
    bool may_be_name;
    long position; // -1 if it is none
    bool ignores_case;
} step;

typedef struct {
    const fs_token *tokens;
    const char *path;
    const char *rest; // of the path
    int walked;       // the bytes of the path before the current step
    fs_location origin;
    fs_error *error;
} walk;

static fs_status take_step(walk *w, step *next)
{
    w->walked = (int)(w->rest - w->path);
    const bool is_joined = w->walked == 0 || *w->rest == '.' || *w->rest == '[';
    const char *at = w->rest + (w->walked > 0 && *w->rest == '.');
    const char *closer = *at == '[' ? "]" : *at == '"' ? "\"" : "";
    at += *closer != '\0';
    const size_t length = strcspn(at, *closer ? closer : ".[");
    const bool is_whole_number = strspn(at, DIGITS) == length;
    if (!is_joined || length == 0 || (*closer && !at[length]) ||
        (*closer == ']' && !is_whole_number))
        return FS_REJECT(w->error, w->origin,
                         "\"%s\" is not a path\nJoin keys, names and positions with dots, and add "
                         "no unit: materials.steel.young, loads.[0].force.z",
                         w->path);
    *next = (step){at, (int)length, .may_be_name = *closer != ']',
                   .position = is_whole_number && *closer != '"' ? strtol(at, NULL, 10) : -1};
    w->rest = at + length + (*closer != '\0');
    return FS_OK;
}

static bool is_list(const fs_token *token)
{
    return token->kind == '(' || token->kind == '[';
}

static int end_of_value(const fs_token *tokens, int at)
{
    if (tokens[at].kind == FS_TOKEN_STRING) {
        while (tokens[at].kind == FS_TOKEN_STRING)
            at++;
        return at;
    }
    int depth = 0;
    do {
        depth +=
            (strchr("([{", tokens[at].kind) != NULL) - (strchr(")]}", tokens[at].kind) != NULL);
        at++;
    } while (depth > 0);
    return at;
}

// The key or item that follows a value.
static int after_value(const fs_token *tokens, int value)
{
    const int end = end_of_value(tokens, value);
    return end + (tokens[end].kind == ',' || tokens[end].kind == ';');
}

static bool is_item(const fs_token *token)
{
    return token->kind != ')' && token->kind != ']';
}

// A word, or a string without its quotes.
static step text_of(const fs_token *token)
{
    const int quote = *token->text == '"';
    return (step){token->text + quote, token->length - 2 * quote};
}

static bool spells(const fs_token *token, step name)
{
    const step own = text_of(token);
    return own.length == name.length && (name.ignores_case ? strncasecmp : strncmp)(
                                            own.text, name.text, (size_t)name.length) == 0;
}

// The position of the key's value, or -1. The case itself is the group that opens at -1.
static int find_member(const fs_token *tokens, int group, step key)
{
    for (int at = group + 1; tokens[at].kind == FS_TOKEN_WORD; at = after_value(tokens, at + 2))
        if (spells(&tokens[at], key))
            return at + 2;
    return -1;
}

// An entry goes by its name, or else by its group. NULL if it has neither.
static const fs_token *name_of(const fs_token *tokens, int entry)
{
    if (entry < 0 || tokens[entry].kind != '{')
        return NULL;
    int name = find_member(tokens, entry, (step){"name", 4});
    if (name < 0)
        name = find_member(tokens, entry, (step){"on", 2});
    if (name >= 0 && is_list(&tokens[name]) && is_item(&tokens[name + 1]) &&
        !is_item(&tokens[name + 2]))
        name++;
    return name >= 0 && tokens[name].kind == FS_TOKEN_STRING ? &tokens[name] : NULL;
}

static bool is_entry(const fs_token *tokens, int entry, long position, step wanted)
{
    const fs_token *name = name_of(tokens, entry);
    return wanted.position == position || (wanted.may_be_name && name && spells(name, wanted));
}

static const char *path_with(fs_pool *pool, const walk *w, step last)
{
    return fs_format(pool, "%.*s%s%.*s", w->walked, w->path, w->walked > 0 ? "." : "", last.length,
                     last.text);
}

// Suggests among the paths that do lead on from the group or list.
static fs_status reject_step(const walk *w, int parent, step wanted)
{
    enum { MOST_OFFERED = 256 };
    FS_SCRATCH(scratch);
    const fs_token *tokens = w->tokens;
    const char *paths[MOST_OFFERED];
    int count = 0;
    if (parent >= 0 && is_list(&tokens[parent])) {
        for (int at = parent + 1; is_item(&tokens[at]) && count < MOST_OFFERED; count++) {
            const fs_token *name = name_of(tokens, at);
            paths[count] = name ? path_with(&scratch, w, text_of(name))
                                : fs_format(&scratch, "%.*s.[%d]", w->walked, w->path, count);
            at = after_value(tokens, at);
        }
    } else {
        if (name_of(tokens, parent))
            paths[count++] = path_with(&scratch, w, text_of(name_of(tokens, parent)));
        for (int at = parent + 1; tokens[at].kind == FS_TOKEN_WORD && count < MOST_OFFERED;
             at = after_value(tokens, at + 2))
            paths[count++] = path_with(&scratch, w, text_of(&tokens[at]));
    }
    const char *given = path_with(&scratch, w, wanted);
    FS_CHECK_MEMORY(&scratch, w->error);
    fs_error_set(w->error, w->origin, "the case has no %s%s", given,
                 wanted.position >= 0 ? "; positions count from 0" : "");
    fs_error_suggest(w->error, given, "Paths", paths, count);
    return FS_BAD_INPUT;
}

static bool has_entry(const fs_token *tokens, int list, step wanted)
{
    long position = 0;
    for (int at = list + 1; is_item(&tokens[at]); at = after_value(tokens, at))
        if (is_entry(tokens, at, position++, wanted))
            return true;
    return false;
}

// The keys of a combination's factors are the names of load cases. All others are in small letters.
static bool has_users_keys(const fs_path_target *group)
{
    return group->has_key && group->key_length == strlen("factors") &&
           strncmp(group->key, "factors", strlen("factors")) == 0;
}

static fs_status enter_list(const walk *w, int list, step wanted, int *item)
{
    const fs_token *tokens = w->tokens;
    const int letter = tolower((unsigned char)*wanted.text);
    if (wanted.length == 1 && strchr("xyz", letter) && tokens[list + 1].kind != '{')
        wanted.position = letter - 'x';
    // Letter case counts only where an entry has just this name.
    wanted.ignores_case = !has_entry(tokens, list, wanted);
    *item = -1;
    long position = 0;
    for (int at = list + 1; is_item(&tokens[at]); at = after_value(tokens, at), position++) {
        if (!is_entry(tokens, at, position, wanted))
            continue;
        if (*item >= 0)
            return FS_REJECT(w->error, w->origin,
                             "%.*s could mean several entries of %.*s\nGive the position, counted "
                             "from 0, in square brackets: %.*s.[%ld]",
                             wanted.length, wanted.text, w->walked, w->path, w->walked, w->path,
                             position);
        *item = at;
    }
    return *item >= 0 ? FS_OK : reject_step(w, list, wanted);
}

fs_status fs_follow_path(const fs_tokens *tokens, const char *path, fs_location origin,
                         fs_path_target *target, fs_error *error)
{
    walk w = {tokens->items, path, path, .origin = origin, .error = error};
    *target = (fs_path_target){.value = -1};
    do {
        step next;
        FS_TRY(take_step(&w, &next));
        const int parent = target->value;
        const bool is_group = parent < 0 || w.tokens[parent].kind == '{';
        next.ignores_case =
            is_group && !has_users_keys(target) && find_member(w.tokens, parent, next) < 0;
        const int member = is_group ? find_member(w.tokens, parent, next) : -1;
        if (member >= 0) {
            *target = (fs_path_target){member, .has_key = true, next.text, next.length};
        } else if (parent >= 0 && is_list(&w.tokens[parent])) {
            *target = (fs_path_target){0};
            FS_TRY(enter_list(&w, parent, next, &target->value));
        } else if (!is_group) {
            return FS_REJECT(error, origin, "%.*s is a single value, without parts\nSet it whole.",
                             w.walked, path);
        } else if (target->has_key && is_entry(w.tokens, parent, 0, next)) {
            continue; // a list of one entry needs no brackets
        } else if (*w.rest || next.position >= 0) {
            return reject_step(&w, parent, next);
        } else {
            *target =
                (fs_path_target){parent + 1, parent + 1,  false,
                                 next.text,  next.length, .wants_small_letters = next.ignores_case};
            return FS_OK;
        }
    } while (*w.rest);
    target->end = end_of_value(w.tokens, target->value);
    return FS_OK;
}
