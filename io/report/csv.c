#include "io/report/csv.h"

#include "base/csv.h"

#include <string.h>

enum { MOST_COLUMNS = 64 };

// Scripts rely on the columns and their order, so every file has them all, filled or not.
static const char *const ITEM_COLUMNS[] = {"x", "y", "z", "fx", "fy", "fz", "mx", "my", "mz", NULL};
static const char *const PATH_COLUMNS[] = {"distance", "x", "y", "z", NULL};
static const char *const VALUE_COLUMNS[] = {
    "ux",        "uy",  "uz",  "sxx", "syy", "szz", "sxy", "syz",           "sxz",
    "von_mises", "exx", "eyy", "ezz", "exy", "eyz", "exz", "safety_factor", NULL};
static const char *const CYLINDRICAL_COLUMNS[] = {"ur",  "ut",  "ua",  "srr", "stt",
                                                  "saa", "srt", "sta", "sra", NULL};
static const char *const HEAT_COLUMNS[] = {"temperature", "qx", "qy", "qz", NULL};
static const char *const ITEM_KINDS[] = {"probe",   "heat_flow", "reaction",
                                         "section", "joint",     NULL};

typedef struct {
    fs_csv csv;
    int count; // of the columns of numbers, which follow those of text
    const char *headings[MOST_COLUMNS];
} sheet;

static void add_columns(sheet *to, const char *const headings[])
{
    for (; *headings; headings++)
        fs_csv_text(&to->csv, to->headings[to->count++] = *headings);
}

static void add_value_columns(sheet *to, fs_csv_extras extras)
{
    add_columns(to, VALUE_COLUMNS);
    if (extras.has_cylindrical)
        add_columns(to, CYLINDRICAL_COLUMNS);
    if (extras.has_heat)
        add_columns(to, HEAT_COLUMNS);
    if (extras.has_tresca)
        add_columns(to, (const char *const[]){"tresca", NULL});
    if (extras.has_plastic_strain)
        add_columns(to, (const char *const[]){"plastic_strain", NULL});
}

// The cell or table that goes by this name in CSV, or NULL.
static const fs_cell *find(const fs_row *row, const char *name)
{
    for (const fs_cell *cell = row->cells; cell; cell = cell->next) {
        const fs_cell *found = cell->kind == FS_CELL_PART ? find(cell->rows, name) : cell;
        if (found && found->column.csv && strcmp(found->column.csv, name) == 0)
            return found;
    }
    return NULL;
}

static const fs_row *rows_of(const fs_row *row, const char *name)
{
    const fs_table *table = find(row, name);
    return table ? table->rows : NULL;
}

static void end_with_numbers(sheet *to, const fs_row *row)
{
    for (int column = 0; column < to->count;) {
        const fs_cell *cell = find(row, to->headings[column]);
        for (int i = 0; i < (cell ? cell->count : 1); i++, column++)
            fs_csv_number(&to->csv, cell ? cell->numbers[i] : NAN);
    }
    fs_csv_end_row(&to->csv);
}

void fs_write_items_csv(const fs_table *results, fs_csv_extras extras, fs_output *output)
{
    sheet to = {{.output = output}};
    fs_csv_text(&to.csv, "result");
    fs_csv_text(&to.csv, "kind");
    fs_csv_text(&to.csv, "name");
    add_columns(&to, ITEM_COLUMNS);
    add_value_columns(&to, extras);
    if (extras.has_heat)
        add_columns(&to, (const char *const[]){"heat_flow", NULL});
    fs_csv_end_row(&to.csv);
    for (const fs_row *result = results->rows; result; result = result->next)
        for (const char *const *kind = ITEM_KINDS; *kind; kind++)
            for (const fs_row *item = rows_of(result, *kind); item; item = item->next) {
                fs_csv_text(&to.csv, fs_text_in(result, "name"));
                fs_csv_text(&to.csv, *kind);
                fs_csv_text(&to.csv, item->name);
                end_with_numbers(&to, item);
            }
    fs_csv_flush(&to.csv);
}

void fs_write_paths_csv(const fs_table *results, fs_csv_extras extras, fs_output *output)
{
    sheet to = {{.output = output}};
    fs_csv_text(&to.csv, "result");
    fs_csv_text(&to.csv, "path");
    add_columns(&to, PATH_COLUMNS);
    add_value_columns(&to, extras);
    fs_csv_end_row(&to.csv);
    for (const fs_row *result = results->rows; result; result = result->next)
        for (const fs_row *path = rows_of(result, "path"); path; path = path->next)
            for (const fs_row *point = rows_of(path, "point"); point; point = point->next) {
                fs_csv_text(&to.csv, fs_text_in(result, "name"));
                fs_csv_text(&to.csv, path->name);
                end_with_numbers(&to, point);
            }
    fs_csv_flush(&to.csv);
}
