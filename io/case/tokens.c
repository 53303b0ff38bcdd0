#include "io/case/tokens.h"

#include "io/case/excerpt.h"

#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF", INCLUDE[] = "@include";
static const char PUNCTUATION[] = "=:,;()[]{}", BLANKS[] = " \t\f\v";

#define PLAIN_QUOTES "Put text in plain double quotes: \"text\"."
#define PLAIN_SPACE "Type a plain space instead, or none."
#define PLAIN_MINUS "Type the plain minus sign: -."

// What word processors, web pages and other languages put into a file.
static const struct {
    const char *bytes, *name, *remedy;
} LOOKALIKES[] = {
    {"'", "a single quote", PLAIN_QUOTES " Write numbers without separators."},
    {"`", "a back quote", PLAIN_QUOTES},
    {"\u2018", "a typographic quote", PLAIN_QUOTES},
    {"\u2019", "a typographic quote", PLAIN_QUOTES},
    {"\u201C", "a typographic quote", PLAIN_QUOTES},
    {"\u201D", "a typographic quote", PLAIN_QUOTES},
    {"\u201E", "a typographic quote", PLAIN_QUOTES},
    {"\u00AB", "a typographic quote", PLAIN_QUOTES},
    {"\u00BB", "a typographic quote", PLAIN_QUOTES},
    {"\u00A0", "a non-breaking space", PLAIN_SPACE},
    {"\u202F", "a non-breaking space", PLAIN_SPACE},
    {"\u2009", "a thin space", PLAIN_SPACE},
    {"\u200B", "a zero-width space", PLAIN_SPACE},
    {"\u3000", "a full-width space", PLAIN_SPACE},
    {"\u2212", "a typographic minus sign", PLAIN_MINUS},
    {"\u2013", "a typographic dash", PLAIN_MINUS},
    {"\u2014", "a typographic dash", PLAIN_MINUS},
};

typedef struct {
    fs_pool *pool;
    fs_tokens *tokens;
    fs_warnings *warnings;
    fs_error *error;
    int capacity;
    size_t bytes_read;
    int depth;
    const fs_file *open_files[FS_MAX_INCLUDE_DEPTH + 1];
} scanner;

// Scanning keeps its place in an empty token. Zero bytes follow the file, so looking ahead is safe.
static bool at_end(const fs_token *cursor)
{
    return cursor->text == cursor->file->bytes + cursor->file->size;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_one_of(char character, const char *set)
{
    return character != '\0' && strchr(set, character);
}

static bool starts_comment(const char *text)
{
    return *text == '#' || starts_with(text, "//") || starts_with(text, "/*");
}

// A line ends with LF, CR LF or CR.
static void advance(fs_token *cursor)
{
    const char passed = *cursor->text++;
    cursor->line += passed == '\n' || (passed == '\r' && *cursor->text != '\n');
}

static fs_status skip_block_comment(scanner *scan, fs_token *cursor)
{
    const fs_token opening = *cursor;
    long reopened_line = 0;
    for (cursor->text += 2; !starts_with(cursor->text, "*/"); advance(cursor)) {
        if (at_end(cursor))
            return FS_REJECT_TOKEN(scan->error, &opening,
                                   "this comment is never closed\nEnd it with */.");
        if (starts_with(cursor->text, "/*"))
            reopened_line = cursor->line;
    }
    cursor->text += 2;
    if (reopened_line > 0)
        fs_warn(scan->warnings, fs_token_location(&opening),
                "this comment is not closed before the /* on line %ld, so all between is ignored",
                reopened_line);
    return FS_OK;
}

static void skip_line_comment(scanner *scan, fs_token *cursor)
{
    if (starts_with(cursor->text, "#include \""))
        fs_warn(scan->warnings, fs_token_location(cursor),
                "#include starts a comment, so this file is not read; @include would read it");
    cursor->text += strcspn(cursor->text, "\r\n");
}

static fs_status skip_blanks_and_comments(scanner *scan, fs_token *cursor)
{
    for (;;) {
        if (is_one_of(*cursor->text, BLANKS) || is_one_of(*cursor->text, "\r\n"))
            advance(cursor);
        else if (starts_with(cursor->text, BYTE_ORDER_MARK))
            cursor->text += strlen(BYTE_ORDER_MARK);
        else if (starts_with(cursor->text, "/*"))
            FS_TRY(skip_block_comment(scan, cursor));
        else if (starts_comment(cursor->text))
            skip_line_comment(scan, cursor);
        else
            return FS_OK;
    }
}

static fs_status reject_unprintable(fs_token place, const char *at, fs_error *error)
{
    place.text = at;
    if ((unsigned char)*at < 0x80)
        return FS_REJECT_TOKEN(error, &place, "a control character (code %d)\nDelete it.", *at);
    return FS_REJECT_TOKEN(error, &place,
                           "byte 0x%02X is not UTF-8 text\nSave the file with the encoding UTF-8.",
                           (unsigned char)*at);
}

// A string ends on its line, so that a lost quote cannot swallow what follows.
static fs_status scan_string(fs_token *token, fs_error *error)
{
    const char *at = token->text + 1;
    while (*at != '"') {
        if (*at == '\0' || is_one_of(*at, "\r\n"))
            return FS_REJECT_TOKEN(error, token,
                                   "a double quote on this line has no partner\n"
                                   "Close the text with a plain \" on the same line.");
        if (*at == '\\' && !is_one_of(at[1], "\\\""))
            return FS_REJECT_TOKEN(
                error, token,
                "a single backslash in quotes starts an escape, such as \\n for a new line\n"
                "Write paths with forward slashes (/), and a backslash in a name as \\\\.");
        if (fs_printable_length(at) == 0 && *at != '\t')
            return reject_unprintable(*token, at, error);
        at += *at == '\\' ? 2 : *at == '\t' ? 1 : fs_printable_length(at);
    }
    token->kind = FS_TOKEN_STRING;
    token->length = (int)(at + 1 - token->text);
    return FS_OK;
}

static fs_status check_character(fs_token place, const char *at, fs_error *error)
{
    place.text = at;
    for (size_t i = 0; i < sizeof LOOKALIKES / sizeof *LOOKALIKES; i++)
        if (*at == *LOOKALIKES[i].bytes && starts_with(at, LOOKALIKES[i].bytes))
            return FS_REJECT_TOKEN(error, &place, "%s\n%s", LOOKALIKES[i].name,
                                   LOOKALIKES[i].remedy);
    return fs_printable_length(at) > 0 ? FS_OK : reject_unprintable(place, at, error);
}

static fs_status scan_word(fs_token *token, fs_error *error)
{
    const char *at = token->text;
    do {
        FS_TRY(check_character(*token, at, error));
        at += fs_printable_length(at);
    } while (*at != '\0' && !is_one_of(*at, PUNCTUATION) && !is_one_of(*at, BLANKS) &&
             !is_one_of(*at, "\"\r\n") && !starts_comment(at));
    token->kind = FS_TOKEN_WORD;
    token->length = (int)(at - token->text);
    return FS_OK;
}

static fs_status take_token(fs_token *cursor, fs_token *token, fs_error *error)
{
    *token = *cursor;
    token->kind = *cursor->text;
    token->length = 1;
    if (token->kind == '"')
        FS_TRY(scan_string(token, error));
    else if (!is_one_of(token->kind, PUNCTUATION))
        FS_TRY(scan_word(token, error));
    cursor->text += token->length;
    return FS_OK;
}

static fs_status append_token(scanner *scan, const fs_token *token)
{
    fs_tokens *tokens = scan->tokens;
    if (tokens->count == scan->capacity) {
        scan->capacity = 2 * scan->capacity + 256;
        fs_token *larger = FS_NEW(scan->pool, fs_token, scan->capacity);
        FS_CHECK_MEMORY(scan->pool, scan->error);
        for (int i = 0; i < tokens->count; i++)
            larger[i] = tokens->items[i];
        fs_release(scan->pool, tokens->items);
        tokens->items = larger;
    }
    tokens->items[tokens->count++] = *token;
    return FS_OK;
}

fs_status fs_token_path(fs_pool *pool, const fs_token *token, const char *name, const char **path,
                        fs_error *error)
{
    if (strchr(name, '\\'))
        return FS_REJECT_TOKEN(error, token,
                               "the path has a backslash\nWrite it with forward slashes (/).");
    if (name[0] == '\0')
        return FS_REJECT_TOKEN(error, token, "the path is empty\nName a file.");
    *path = fs_path_beside(pool, token->file->path, name);
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

static fs_status scan_file(scanner *scan, const char *path, fs_location named_at);

static fs_status scan_include(scanner *scan, const fs_token *directive, fs_token *cursor)
{
    cursor->text += strspn(cursor->text, BLANKS);
    if (*cursor->text != '"')
        return FS_REJECT_TOKEN(scan->error, directive,
                               "@include needs a file name in double quotes\n"
                               "Write it like this: @include \"steel.cfg\"");
    fs_token quoted;
    FS_TRY(take_token(cursor, &quoted, scan->error));
    cursor->text += *cursor->text == ';';

    const char *name = fs_format(scan->pool, "%.*s", quoted.length - 2, quoted.text + 1), *path;
    FS_CHECK_MEMORY(scan->pool, scan->error);
    FS_TRY(fs_token_path(scan->pool, &quoted, name, &path, scan->error));
    if (scan->depth > FS_MAX_INCLUDE_DEPTH || scan->tokens->file_count == FS_MAX_CASE_FILES)
        return FS_REJECT_TOKEN(scan->error, directive,
                               "too many includes: the limits are %d deep and %d files in all\n"
                               "Merge some of the files.",
                               FS_MAX_INCLUDE_DEPTH, FS_MAX_CASE_FILES);
    return scan_file(scan, path, fs_token_location(directive));
}

static fs_status check_is_text(const fs_file *file, fs_error *error)
{
    const fs_location start = {file->path, 1};
    if (starts_with(file->bytes, "\xFF\xFE") || starts_with(file->bytes, "\xFE\xFF") ||
        (file->size >= 2 && (file->bytes[0] == '\0') != (file->bytes[1] == '\0')))
        return FS_REJECT(error, start,
                         "the file is saved as UTF-16 or UTF-32 (\"Unicode\" in Notepad)\n"
                         "Save it with the encoding UTF-8.");
    if (strlen(file->bytes) < file->size)
        return FS_REJECT(error, start,
                         "the file holds zero bytes, so it is not plain text\n"
                         "Save the case as plain text with the encoding UTF-8.");
    return FS_OK;
}

static fs_status open_file(scanner *scan, const char *path, fs_location named_at, fs_file *file)
{
    const fs_location blamed = named_at.file ? named_at : (fs_location){path, 0};
    if (scan->bytes_read + fs_file_size(path) > FS_MAX_CASE_BYTES)
        return FS_REJECT(scan->error, blamed,
                         "the case is larger than %d MB with what it includes\n"
                         "A mesh belongs in a file of its own, named by `mesh`.",
                         FS_MAX_CASE_BYTES >> 20);
    FS_TRY(fs_file_read(scan->pool, path, named_at, file, scan->error));
    scan->tokens->file_count++;
    scan->bytes_read += file->size;
    FS_TRY(check_is_text(file, scan->error));
    // Comparing the text sees through links and other spellings of a path.
    for (int outer = 0; outer < scan->depth; outer++)
        if (strcmp(scan->open_files[outer]->bytes, file->bytes) == 0)
            return FS_REJECT(scan->error, blamed,
                             "\"%s\" includes itself\nRemove this @include to break the cycle.",
                             path);
    return FS_OK;
}

static fs_status scan_file(scanner *scan, const char *path, fs_location named_at)
{
    fs_file *file = &scan->tokens->files[scan->tokens->file_count];
    FS_TRY(open_file(scan, path, named_at, file));
    scan->open_files[scan->depth++] = file;

    fs_token cursor = {.text = file->bytes, .file = file, .line = 1}, token;
    FS_TRY(skip_blanks_and_comments(scan, &cursor));
    while (!at_end(&cursor)) {
        FS_TRY(take_token(&cursor, &token, scan->error));
        if (token.length == (int)strlen(INCLUDE) && starts_with(token.text, INCLUDE))
            FS_TRY(scan_include(scan, &token, &cursor));
        else
            FS_TRY(append_token(scan, &token));
        FS_TRY(skip_blanks_and_comments(scan, &cursor));
    }
    return --scan->depth == 0 ? append_token(scan, &cursor) : FS_OK;
}

fs_status fs_tokens_read(fs_pool *pool, const char *path, fs_tokens *tokens, fs_warnings *warnings,
                         fs_error *error)
{
    tokens->files = FS_NEW(pool, fs_file, FS_MAX_CASE_FILES);
    FS_CHECK_MEMORY(pool, error);
    scanner scan = {.pool = pool, .tokens = tokens, .warnings = warnings, .error = error};
    return scan_file(&scan, path, (fs_location){0});
}

fs_status fs_tokens_scan(fs_pool *pool, fs_token start, fs_tokens *tokens, fs_error *error)
{
    scanner scan = {.pool = pool, .tokens = tokens, .error = error};
    fs_token cursor = start, token;
    cursor.kind = FS_TOKEN_END;
    cursor.length = 0;
    for (;;) {
        cursor.text += strspn(cursor.text, " \t\r\n");
        if (at_end(&cursor))
            return append_token(&scan, &cursor);
        FS_TRY(take_token(&cursor, &token, error));
        FS_TRY(append_token(&scan, &token));
    }
}
