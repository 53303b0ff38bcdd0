#include "io/case/sweep.h"

#include "base/lists.h"
#include "base/printable.h"
#include "base/suggest.h"
#include "io/case/case.h"
#include "io/case/spreadsheet.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    fs_pool *pool;
    const char *path;
    fs_sheet sheet;
    int name_column;
    const char **paths; // for each column of the header; NULL for one that sets nothing
    int path_count;
    fs_warnings *warnings;
    fs_error *error;
} reader;

static bool starts_with_case_key(const char *cell)
{
    const size_t length = strcspn(cell, ".[");
    for (const char *const *key = FS_CASE_KEYS; *key; key++)
        if (strlen(*key) == length && strncasecmp(*key, cell, length) == 0)
            return true;
    return false;
}

static const char *const NAME_HEADINGS[] = {"name", "variant", "case", "label", "id", NULL};
static const char *const REMARK_HEADINGS[] = {"remark", "remarks", "comment",     "comments",
                                              "note",   "notes",   "description", NULL};

static bool is_among(const char *cell, const char *const words[])
{
    while (*words && strcasecmp(*words, cell) != 0)
        words++;
    return *words;
}

// A title may begin with a key, as in "Loads, second study". So a path counts in the first cell
// only if the names have a heading further on.
static int count_paths(const fs_sheet_row *row)
{
    int count = 0;
    bool has_names = false;
    for (int column = 1; column < row->count; column++) {
        count += starts_with_case_key(row->cells[column]);
        has_names |= is_among(row->cells[column], NAME_HEADINGS);
    }
    return count + (has_names && starts_with_case_key(row->cells[0]));
}

// The column that says so; or else the first in use, unless that has a path. -1 if there is none.
static int find_name_column(const fs_sheet *sheet)
{
    const fs_sheet_row *header = sheet->rows;
    for (const char *const *word = NAME_HEADINGS; *word; word++)
        for (int column = 0; column < header->count; column++)
            if (strcasecmp(header->cells[column], *word) == 0)
                return column;
    for (int column = 0; column < header->count; column++)
        for (int i = 0; i < sheet->row_count; i++)
            if (*fs_sheet_cell(&sheet->rows[i], column) &&
                !is_among(header->cells[column], REMARK_HEADINGS))
                return starts_with_case_key(header->cells[column]) ? -1 : column;
    return -1;
}

// Whether it has cells, and all are numbers or lists.
static bool holds_values(const fs_sheet *sheet, int column)
{
    bool has_cells = false;
    for (int i = 1; i < sheet->row_count; i++) {
        const char *cell = fs_sheet_cell(&sheet->rows[i], column);
        if (*cell && !fs_sheet_is_number(cell) && !strchr("([{", *cell))
            return false;
        has_cells |= *cell != '\0';
    }
    return has_cells;
}

// A column without a path is left out, unless it looks like one that was meant to set a value.
static fs_status judge_other_column(const reader *r, int column, fs_location where)
{
    const char *heading = r->sheet.rows[0].cells[column];
    if (!*heading || *heading == '#' || is_among(heading, REMARK_HEADINGS) ||
        is_among(heading, NAME_HEADINGS))
        return FS_OK;
    char key[64];
    const size_t length = strcspn(heading, ".[");
    snprintf(key, sizeof key, "%.*s", (int)length, heading);
    int key_count = 0;
    while (FS_CASE_KEYS[key_count])
        key_count++;
    const bool has_steps = heading[length] && isalnum((unsigned char)heading[length + 1]);
    if (!has_steps && !fs_nearest_name(key, FS_CASE_KEYS, key_count) &&
        !holds_values(&r->sheet, column)) {
        fs_warn(r->warnings, where,
                "the column \"%.200s\" sets nothing, and is taken for remarks; start its heading "
                "with # to say so",
                heading);
        return FS_OK;
    }
    fs_error_set(r->error, where,
                 "the heading \"%.200s\" is not a path in a case\nWrite one such as "
                 "materials.steel.young. A column whose heading starts with # is left out.",
                 heading);
    fs_error_suggest(r->error, key, "Paths start with", FS_CASE_KEYS, key_count);
    return FS_BAD_INPUT;
}

static fs_status read_header(reader *r)
{
    const fs_sheet_row *header = &r->sheet.rows[0];
    const fs_location where = {r->path, header->line};
    r->name_column = find_name_column(&r->sheet);
    if (r->name_column < 0)
        return FS_REJECT(r->error, where,
                         "one column must hold the variants' names\n"
                         "Give it the heading \"name\", or put it first.");
    r->paths = FS_NEW(r->pool, const char *, header->count);
    FS_CHECK_MEMORY(r->pool, r->error);
    for (int column = 0; column < header->count; column++) {
        const char *heading = header->cells[column];
        if (column == r->name_column)
            continue;
        if (!starts_with_case_key(heading)) {
            FS_TRY(judge_other_column(r, column, where));
            continue;
        }
        if (++r->path_count > FS_MAX_OVERRIDES)
            return FS_REJECT(r->error, where, "more than %d columns\nRemove those not needed.",
                             FS_MAX_OVERRIDES);
        for (int other = 0; other < column; other++)
            if (r->paths[other] && strcasecmp(r->paths[other], heading) == 0)
                return FS_REJECT(r->error, where, "two columns set %.200s\nKeep one.", heading);
        r->paths[column] = fs_format(r->pool, "%s", heading);
    }
    FS_CHECK_MEMORY(r->pool, r->error);
    fs_sheet_find_decimal_marks(&r->sheet, r->paths);
    return FS_OK;
}

static bool is_whole_number(const char *cell)
{
    cell += *cell == '-';
    return *cell && !cell[strspn(cell, "0123456789")];
}

// A number that a comma has split shifts the cells behind it, though the last may be empty.
static fs_status check_width(const reader *r, const fs_sheet_row *row)
{
    const fs_sheet_row *header = &r->sheet.rows[0];
    if (row->count == 1)
        return FS_REJECT(
            r->error, ((fs_location){r->path, row->line}),
            "this row has only one cell\nIf it is a note, remove it or start it with #. If it is "
            "the case as it stands, put a separator after its name.");
    const bool is_too_long = r->sheet.separator == ',' && row->count > header->count;
    for (int column = 0; column < row->count; column++) {
        const char *cell = column == r->name_column ? "" : row->cells[column];
        if ((*cell && !*fs_sheet_cell(header, column)) ||
            (is_too_long && is_whole_number(cell) &&
             isdigit((unsigned char)*fs_sheet_cell(row, column + 1))))
            return FS_REJECT(r->error, ((fs_location){r->path, row->line}),
                             "this row has more cells than there are headings\nGive each column a "
                             "heading, and put a value that has a separator in double quotes: "
                             "\"(0, 0, -5)\", \"0,3\".");
    }
    return FS_OK;
}

static bool file_name_is_taken(const fs_sweep *sweep, const char *file_name)
{
    for (int i = 0; i < sweep->count; i++)
        if (strcasecmp(sweep->variants[i].file_name, file_name) == 0)
            return true;
    return false;
}

// What a shell or a file system could take amiss becomes an underscore. A file name that is taken
// gets the variant's number.
static fs_status name_files(const reader *r, const fs_sweep *sweep, fs_variant *variant)
{
    char *safe = fs_format(r->pool, "%s", variant->name);
    FS_CHECK_MEMORY(r->pool, r->error);
    for (char *at = safe; *at; at++)
        if ((unsigned char)*at < 0x80 && !isalnum((unsigned char)*at) && !strchr("+-.", *at))
            *at = '_';
    while (file_name_is_taken(sweep, safe)) {
        safe = fs_format(r->pool, "%s_%d", safe, sweep->count + 1);
        FS_CHECK_MEMORY(r->pool, r->error);
    }
    variant->file_name = safe;
    return FS_OK;
}

static fs_status read_name(const reader *r, const fs_sheet_row *row, const fs_sweep *sweep,
                           fs_variant *variant)
{
    const fs_location where = {r->path, row->line};
    const char *name = fs_sheet_cell(row, r->name_column);
    if (!*name)
        return FS_REJECT(r->error, where, "this row has no name\nGive it one.");
    if (strlen(name) > FS_MAX_VARIANT_NAME_BYTES || strcmp(fs_printable(name).text, name) != 0)
        return FS_REJECT(r->error, where,
                         "the name is longer than %d bytes, or has a line break or another control "
                         "character\nShorten it to one line, and check that its quotes are closed.",
                         FS_MAX_VARIANT_NAME_BYTES);
    for (int i = 0; i < sweep->count; i++)
        if (strcmp(sweep->variants[i].name, name) == 0)
            return FS_REJECT(r->error, where,
                             "\"%s\" already names another row\nGive each a name of its own.",
                             name);
    variant->name = fs_format(r->pool, "%s", name);
    FS_CHECK_MEMORY(r->pool, r->error);
    return name_files(r, sweep, variant);
}

static fs_status read_values(const reader *r, const fs_sheet_row *row, fs_overrides *overrides)
{
    fs_override *items = FS_NEW(r->pool, fs_override, FS_MIN(r->path_count, row->count));
    FS_CHECK_MEMORY(r->pool, r->error);
    *overrides = (fs_overrides){.items = items};
    for (int column = 0; column < FS_MIN(row->count, r->sheet.rows[0].count); column++) {
        if (!r->paths[column] || !*row->cells[column])
            continue;
        fs_override *item = &items[overrides->count++];
        *item = (fs_override){r->paths[column], .origin = {r->path, row->line}};
        FS_TRY(fs_sheet_value(r->pool, &r->sheet, row->cells[column], item->origin, &item->value,
                              r->error));
    }
    return FS_OK;
}

static fs_status read_variants(const reader *r, fs_sweep *sweep)
{
    const int count = r->sheet.row_count - 1;
    if (count < 1 || count > FS_MAX_VARIANTS)
        return FS_REJECT(r->error, ((fs_location){r->path, r->sheet.rows[0].line}),
                         "the header has %d rows below it\nGive from 1 to %d variants.", count,
                         FS_MAX_VARIANTS);
    sweep->variants = FS_NEW(r->pool, fs_variant, count);
    FS_CHECK_MEMORY(r->pool, r->error);
    for (; sweep->count < count; sweep->count++) {
        const fs_sheet_row *row = &r->sheet.rows[1 + sweep->count];
        fs_variant *variant = &sweep->variants[sweep->count];
        FS_TRY(check_width(r, row));
        FS_TRY(read_name(r, row, sweep, variant));
        FS_TRY(read_values(r, row, &variant->overrides));
    }
    return FS_OK;
}

fs_status fs_sweep_read(fs_pool *pool, const char *path, fs_sweep *sweep, fs_warnings *warnings,
                        fs_error *error)
{
    FS_SCRATCH(scratch);
    reader r = {.pool = pool, .path = path, .warnings = warnings, .error = error};
    *sweep = (fs_sweep){0};
    if (fs_file_size(path) > FS_MAX_SHEET_BYTES)
        return FS_REJECT(error, (fs_location){path},
                         "the table is larger than %d MB\nSplit it into several.",
                         FS_MAX_SHEET_BYTES >> 20);
    fs_file file;
    FS_TRY(fs_file_read(&scratch, path, (fs_location){"--sweep"}, &file, error));
    FS_TRY(fs_sheet_parse(&scratch, &file, count_paths, &r.sheet, error));
    if (r.sheet.row_count == 0)
        return FS_REJECT(
            error, ((fs_location){path, 1}),
            "no row has a path in the case as a heading\nStart with a row like this, "
            "separated by commas, semicolons or tabs: name,materials.steel.young,loads.0.force.z");
    FS_TRY(read_header(&r));
    return read_variants(&r, sweep);
}
