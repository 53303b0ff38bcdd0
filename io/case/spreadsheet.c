#include "io/case/spreadsheet.h"

#include "base/lists.h"
#include "base/printable.h"

#include <csv.h>
#include <string.h>

static const char DIGITS[] = "0123456789", MINUS_SIGN[] = "\u2212";

typedef struct {
    fs_sheet *sheet;
    fs_heading_counter *count_headings;
    const char **cells; // the next free one
    char *text;         // likewise
    fs_sheet_row row;
    bool row_has_text;
    long line;
} collector;

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

// The bytes of a blank, a non-breaking space or a zero-width space at `text`; otherwise 0.
static size_t blank_length(const char *text)
{
    static const char *const blanks[] = {" ", "\t", "\r", "\n", "\u00A0", "\u200B", "\uFEFF"};
    for (size_t i = 0; i < sizeof blanks / sizeof *blanks; i++)
        if (starts_with(text, blanks[i]))
            return strlen(blanks[i]);
    return 0;
}

static char *trim(char *text)
{
    while (blank_length(text) > 0)
        text += blank_length(text);
    char *end = text;
    for (char *at = text; *at;)
        if (blank_length(at) > 0)
            at += blank_length(at);
        else
            end = ++at;
    *end = '\0';
    return text;
}

static void add_cell(void *bytes, size_t size, void *context)
{
    collector *c = context;
    if (c->row.count == 0)
        c->row = (fs_sheet_row){.line = c->line, .cells = c->cells};
    if (size > 0)
        memcpy(c->text, bytes, size);
    const char *cell = trim(c->text);
    c->text += size + 1;
    c->row_has_text |= *cell != '\0';
    *c->cells++ = cell;
    c->row.count++;
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    collector *c = context;
    const bool is_note = c->row.count == 1 && *c->row.cells[0] == '#';
    if (c->row_has_text && !is_note && (c->sheet->row_count > 0 || c->count_headings(&c->row) > 0))
        c->sheet->rows[c->sheet->row_count++] = c->row;
    c->row.count = 0;
    c->row_has_text = false;
}

// With its LF, CR LF or CR.
static size_t line_length(const char *line)
{
    const size_t length = strcspn(line, "\r\n");
    return length + (starts_with(line + length, "\r\n") ? 2 : line[length] != '\0');
}

static fs_status split(fs_pool *pool, const char *path, const char *text, collector c,
                       fs_error *error)
{
    size_t lines = 1, cells = 1;
    for (const char *line = text; *line; line += line_length(line))
        lines++;
    for (const char *at = text; *at; at++)
        cells += *at == c.sheet->separator;
    if (cells + lines > FS_MAX_SHEET_CELLS)
        return FS_REJECT(error, ((fs_location){path, 0}),
                         "the table has more than %d cells\nDelete its empty rows and columns.",
                         FS_MAX_SHEET_CELLS);
    c.sheet->rows = FS_NEW(pool, fs_sheet_row, lines);
    c.cells = FS_NEW(pool, const char *, cells + lines);
    c.text = FS_NEW(pool, char, strlen(text) + cells + lines);
    FS_CHECK_MEMORY(pool, error);

    struct csv_parser parser __attribute__((cleanup(csv_free)));
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)c.sheet->separator);
    for (const char *line = text; *line; line += line_length(line)) {
        c.line++;
        if (csv_parse(&parser, line, line_length(line), add_cell, end_row, &c) < line_length(line))
            return FS_OUT_OF_MEMORY(error);
    }
    csv_fini(&parser, add_cell, end_row, &c);
    return FS_OK;
}

static fs_status check_is_utf8(const fs_file *file, fs_error *error)
{
    fs_location where = {file->path, 1};
    if (starts_with(file->bytes, "PK\x03\x04") || starts_with(file->bytes, "\xD0\xCF\x11\xE0"))
        return FS_REJECT(error, where, "this is a workbook\nSave its sheet as \"CSV UTF-8\".");
    uint32_t character;
    for (const char *at = file->bytes; at < file->bytes + file->size;) {
        const int length = *at ? fs_utf8_decode(at, &character) : 0;
        if (length == 0)
            return FS_REJECT(error, where,
                             "the table's encoding is not UTF-8\nSave it as \"CSV UTF-8\".");
        where.line += *at == '\n' || (*at == '\r' && at[1] != '\n');
        at += length;
    }
    return FS_OK;
}

typedef struct {
    bool is_number;
    char mark;         // '.', ',' or none
    bool is_ambiguous; // the mark could also separate thousands
} number_form;

static const char *skip_sign(const char *text)
{
    return text +
           (starts_with(text, MINUS_SIGN) ? strlen(MINUS_SIGN) : *text == '-' || *text == '+');
}

static number_form form_of(const char *cell)
{
    const char *const digits = skip_sign(cell);
    const size_t whole = strspn(digits, DIGITS);
    const char *at = digits + whole;
    const char mark = *at == '.' || *at == ',' ? *at++ : '\0';
    const size_t decimals = strspn(at, DIGITS);
    at += decimals;
    const bool is_ambiguous = whole >= 1 && whole <= 3 && *digits != '0' && decimals == 3 && !*at;
    if (*at == 'e' || *at == 'E') {
        at += 1 + (at[1] == '+' || at[1] == '-');
        if (strspn(at, DIGITS) == 0)
            return (number_form){0};
        at += strspn(at, DIGITS);
    }
    return whole + decimals > 0 && !*at ? (number_form){true, mark, is_ambiguous}
                                        : (number_form){0};
}

bool fs_sheet_is_number(const char *cell)
{
    return form_of(cell).is_number;
}

void fs_sheet_find_decimal_marks(fs_sheet *sheet, const char *const paths[])
{
    for (const fs_sheet_row *row = sheet->rows + 1; row < sheet->rows + sheet->row_count; row++)
        for (int column = 0; column < FS_MIN(row->count, sheet->rows[0].count); column++) {
            const number_form form = paths[column] ? form_of(row->cells[column]) : (number_form){0};
            sheet->has_decimal_points |= form.mark == '.' && !form.is_ambiguous;
            sheet->has_decimal_commas |= form.mark == ',' && !form.is_ambiguous;
        }
    sheet->has_decimal_points |= sheet->separator == ',' && !sheet->has_decimal_commas;
}

fs_status fs_sheet_parse(fs_pool *pool, const fs_file *file, fs_heading_counter *count_headings,
                         fs_sheet *sheet, fs_error *error)
{
    FS_TRY(check_is_utf8(file, error));
    const char *text = file->bytes + (starts_with(file->bytes, "\uFEFF") ? strlen("\uFEFF") : 0);
    const char *hint = text + (*text == '"');
    const bool has_hint = starts_with(hint, "sep=") && hint[4];
    *sheet = (fs_sheet){0};
    // A title may have a comma, so the header is the one with the most headings.
    int most_headings = 0;
    for (const char *separator = has_hint ? (char[]){hint[4], '\0'} : ",;\t|"; *separator;
         separator++) {
        fs_sheet tried = {.separator = *separator};
        FS_TRY(split(pool, file->path, text, (collector){&tried, count_headings}, error));
        const int headings = tried.row_count > 0 ? count_headings(tried.rows) : 0;
        if (headings > most_headings) {
            most_headings = headings;
            *sheet = tried;
        }
    }
    return FS_OK;
}

const char *fs_sheet_cell(const fs_sheet_row *row, int column)
{
    return column < row->count ? row->cells[column] : "";
}

// Digits with several marks or blanks between them, or a percent sign behind.
static bool is_formatted_number(const char *cell)
{
    const char *at = skip_sign(cell);
    return strspn(at, DIGITS) > 0 && !at[strspn(at, "0123456789.,'% \u00A0\u202F\u2019")];
}

fs_status fs_sheet_value(fs_pool *pool, const fs_sheet *sheet, const char *cell, fs_location where,
                         const char **value, fs_error *error)
{
    const number_form form = form_of(cell);
    if (!form.is_number && is_formatted_number(cell))
        return FS_REJECT(error, where,
                         "\"%.60s\" has %s\nFormat the column as General or Scientific, and save "
                         "the table again.",
                         cell, strchr(cell, '%') ? "a percent sign" : "thousands separators");
    const bool is_settled = sheet->has_decimal_points == (form.mark == '.') &&
                            sheet->has_decimal_commas == (form.mark == ',');
    const char *digits = skip_sign(cell), *sign = digits > cell && *cell != '+' ? "-" : "";
    const int whole = (int)strspn(digits, DIGITS);
    if (form.is_ambiguous && !is_settled)
        return FS_REJECT(error, where,
                         "%s is ambiguous: its %s may separate thousands or decimals\n"
                         "Write %s%.*s%s for the one, or %s0 for the other.",
                         cell, form.mark == '.' ? "point" : "comma", sign, whole, digits,
                         digits + whole + 1, cell);
    *value = !form.is_number ? fs_format(pool, "%s", cell)
             : form.mark     ? fs_format(pool, "%s%.*s.%s", sign, whole, digits, digits + whole + 1)
                             : fs_format(pool, "%s%s", sign, digits);
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}
