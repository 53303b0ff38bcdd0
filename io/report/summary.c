#include "io/report/summary.h"

#include "base/printable.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { TITLE_WIDTH = 19, LINE_WIDTH = 100 };

// The line that is being put together.
typedef struct {
    FILE *out;
    const fs_units *units;
    char text[4 * sizeof(fs_text)];
    size_t length, words; // the words begin behind the title
    bool has_prose, is_flush;
} line_buffer;

// What a wording may quote.
typedef struct {
    const fs_row *row;
    const fs_cell *own; // or NULL
} scope;

// What stands between braces.
typedef struct {
    const fs_cell *cell; // or NULL
    const char *name;    // the row's, in place of a cell
    int first, end;      // of the cell's values
    char format[32];
} quote;

void fs_print_line(FILE *out, const char *title, const char *format, ...)
{
    fprintf(out, "  %-*s ", TITLE_WIDTH, title);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(out, format, arguments);
    va_end(arguments);
}

static void append(line_buffer *line, const char *format, ...) FS_PRINTF(2);

static void append(line_buffer *line, const char *format, ...)
{
    const size_t room = sizeof line->text - line->length;
    va_list arguments;
    va_start(arguments, format);
    const size_t needed = (size_t)vsnprintf(line->text + line->length, room, format, arguments);
    va_end(arguments);
    line->length += FS_MIN(needed, room - 1);
}

static void end_line(line_buffer *line)
{
    line->text[line->length] = '\0';
    const char *title = line->words > 0 ? line->text : "", *words = line->text + line->words;
    const int room = line->has_prose ? LINE_WIDTH - TITLE_WIDTH - 3 : (int)sizeof line->text;
    if (line->is_flush || line->length == 0)
        fprintf(line->out, "%s\n", line->text);
    for (; !line->is_flush && *words; title = "") {
        int length = (int)strlen(words);
        if (length > room) {
            for (length = room; length > 0 && words[length] != ' ';)
                length--;
            length = length > 0 ? length : (int)strcspn(words + 1, " ") + 1; // a very long word
        }
        fs_print_line(line->out, title, "%.*s\n", length, words);
        words += length + (words[length] == ' ');
    }
    line->length = line->words = 0;
    line->has_prose = line->is_flush = false;
}

// `at` is an opening brace.
static quote read_quote(scope from, const char *at)
{
    char key[128];
    const int length = (int)strcspn(++at, "#:}");
    snprintf(key, sizeof key, "%.*s", length, at);
    quote found = {length == 0 && from.own ? from.own : fs_find_cell(from.row, key)};
    found.name = !found.cell && strcmp(key, "name") == 0 ? from.row->name : NULL;
    found.end = found.cell ? found.cell->count : 0;
    at += length;
    if (*at == '#') {
        found.first = at[1] - '0';
        found.end = FS_MIN(found.end, found.first + 1);
        at += 2;
    }
    if (*at == ':')
        snprintf(found.format, sizeof found.format, "%.*s", (int)strcspn(at + 1, "}"), at + 1);
    return found;
}

static void append_position(line_buffer *line, const fs_cell *cell, int first)
{
    const fs_vector3 position = {fs_shown_number(cell, first), fs_shown_number(cell, first + 1),
                                 fs_shown_number(cell, first + 2)};
    append(line, "%s", fs_position_label(position).text);
}

static void append_numbers(line_buffer *line, const quote *quoted)
{
    const fs_cell *cell = quoted->cell;
    char *rest;
    const int width = (int)strtol(quoted->format, &rest, 10);
    const int digits = *rest == '.'              ? (int)strtol(rest + 1, &rest, 10)
                       : cell->column.digits > 0 ? cell->column.digits
                                                 : 6;
    const bool is_vector = width == 0 && quoted->end - quoted->first > 1;
    for (int i = quoted->first; i < quoted->end; i++) {
        const double value = fs_shown_number(cell, i);
        if (is_vector)
            append(line, i == quoted->first ? "(" : ", ");
        if (*rest == 'f' && (value != 0 || cell->column.noise == 0))
            append(line, "%*.*f", width, digits, value);
        else
            append(line, "%*.*g", width, digits, value);
    }
    if (is_vector)
        append(line, ")");
    const fs_label unit = fs_unit_of(line->units, cell->column.measure);
    if (width == 0 && *unit.text)
        append(line, "%s%s", cell->column.measure == FS_AS_PERCENTAGE ? "" : " ", unit.text);
}

static void append_quote(line_buffer *line, const quote *quoted)
{
    const fs_cell *cell = quoted->cell;
    if (quoted->name)
        append(line, "%s", fs_printable(quoted->name).text);
    if (!cell || cell->kind == FS_CELL_FLAG || fs_is_table(cell))
        return;
    line->has_prose |= cell->column.measure == FS_AS_PROSE;
    if (*quoted->format == 'u') {
        append(line, "%s", fs_unit_of(line->units, cell->column.measure).text);
    } else if (*quoted->format == '=') {
        append(line, "%s", fs_count_label((int64_t)*cell->numbers, quoted->format + 1).text);
    } else if (cell->kind == FS_CELL_ID) {
        append(line, "%" PRId64, cell->id);
    } else if (cell->kind == FS_CELL_TEXT || cell->kind == FS_CELL_TEXTS) {
        for (int i = quoted->first; i < quoted->end; i++)
            append(line, "%s%*s", i > quoted->first ? ", " : "",
                   (int)strtol(quoted->format, NULL, 10), fs_printable(cell->texts[i]).text);
    } else if (cell->column.measure == FS_AS_POSITION || cell->column.measure == FS_AS_BOUNDS) {
        for (int i = 0; i < cell->count; i += 3) {
            append(line, "%s", i > 0 ? " to " : "");
            append_position(line, cell, i);
        }
    } else {
        append_numbers(line, quoted);
    }
}

// The bar or bracket that ends the choice which begins at `at`.
static const char *end_of_choice(const char *at)
{
    for (int depth = 0; depth > 0 || (*at != '|' && *at != ']'); at++)
        depth += (*at == '[') - (*at == ']');
    return at;
}

static bool has_all_quoted(const line_buffer *line, scope from, const char *at, const char *end)
{
    for (int depth = 0; at < end; at++) {
        depth += (*at == '[') - (*at == ']');
        if (*at != '{' || depth > 0)
            continue;
        const quote quoted = read_quote(from, at);
        const fs_cell *cell = quoted.cell;
        if (!cell                   ? !quoted.name
            : *quoted.format == 'u' ? !*fs_unit_of(line->units, cell->column.measure).text
                                    : cell->kind == FS_CELL_FLAG && !cell->flag)
            return false;
    }
    return true;
}

static void expand(line_buffer *line, scope from, const char *at, const char *end)
{
    for (; at < end; at++)
        if (*at == '{') {
            const quote quoted = read_quote(from, at);
            append_quote(line, &quoted);
            at = strchr(at, '}');
        } else if (*at == '[') {
            for (bool is_chosen = false; *at != ']';) {
                const char *choice = at + 1;
                at = end_of_choice(choice);
                if (!is_chosen && has_all_quoted(line, from, choice, at)) {
                    expand(line, from, choice, at);
                    is_chosen = true;
                }
            }
        } else if (*at == '\n') {
            end_line(line);
        } else if (*at == '\t') {
            append(line, "%c", '\0');
            line->words = line->length;
        } else if (*at == '\r') {
            line->is_flush = true;
        } else if (*at == '\b') {
            line->length -= FS_MIN(line->length, strlen(", "));
        } else {
            append(line, "%c", *at);
        }
}

static void append_wording(line_buffer *line, scope from, const char *wording)
{
    expand(line, from, wording, wording + strlen(wording));
}

static void print_wording(line_buffer *line, scope from, const char *wording)
{
    append_wording(line, from, wording);
    if (line->length > 0)
        end_line(line);
}

// The value with the result that has it, its place and its note, as far as the row has them.
static void print_fact(line_buffer *line, const fs_row *row, const fs_cell *cell)
{
    static const char *const REMARKS[][2] = {{"_case", " in \"{}\""},
                                             {"_at.node", ", node {}"},
                                             {"_at.position", " at {}"},
                                             {"_note", "\n{}"}};
    if (!cell->column.wording)
        append(line, "%s", cell->column.title);
    append_wording(line, (scope){row, cell}, cell->column.wording ? cell->column.wording : "\t");
    append_wording(line, (scope){row, cell}, "{}");
    for (size_t i = 0; i < sizeof REMARKS / sizeof *REMARKS; i++) {
        const fs_cell *remark = fs_find_remark(row, cell, REMARKS[i][0]);
        if (remark)
            append_wording(line, (scope){row, remark}, REMARKS[i][1]);
    }
    end_line(line);
}

static void print_table(line_buffer *line, const fs_table *table)
{
    const char *heading = table->column.heading;
    for (const fs_row *row = table->rows; row; row = row->next) {
        if (row->is_unprinted)
            continue;
        if (heading)
            append_wording(line, (scope){row}, heading);
        heading = NULL;
        print_wording(line, (scope){row}, table->column.wording);
    }
}

static void print_row(line_buffer *line, const fs_row *row, bool is_chapter)
{
    for (const fs_cell *cell = row->is_unprinted ? NULL : row->cells; cell; cell = cell->next) {
        const char *wording = cell->column.wording;
        if (cell->kind == FS_CELL_CHAPTERS || cell->kind == FS_CELL_PART)
            for (const fs_row *inner = cell->rows; inner; inner = inner->next)
                print_row(line, inner, is_chapter || cell->kind == FS_CELL_CHAPTERS);
        else if (fs_is_table(cell) && wording)
            print_table(line, cell);
        else if (wording && (!*wording || wording[strlen(wording) - 1] != '\t'))
            print_wording(line, (scope){row, cell}, wording);
        else if (is_chapter && cell->column.title && !fs_is_table(cell))
            print_fact(line, row, cell);
    }
}

void fs_print_summary(FILE *out, const fs_row *report, const fs_units *units)
{
    print_row(&(line_buffer){out, units}, report, false);
}
