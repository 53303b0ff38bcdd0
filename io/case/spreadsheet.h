// The cells of a CSV file, however a spreadsheet has saved it.
#pragma once

#include "base/platform.h"

enum { FS_MAX_SHEET_BYTES = 4 << 20, FS_MAX_SHEET_CELLS = 1 << 20 };

typedef struct {
    long line;
    int count;
    const char **cells; // without quotes and surrounding blanks
} fs_sheet_row;

typedef struct {
    char separator;
    int row_count;
    fs_sheet_row *rows; // from the header on, if there is one, but for empty rows and # notes
    // What the file's numbers show to be their decimal mark.
    bool has_decimal_points, has_decimal_commas;
} fs_sheet;

// How many of a row's cells are headings of values.
typedef int fs_heading_counter(const fs_sheet_row *row);

// The header is the first row with such a heading; rows above it are titles. It also tells the
// separator, unless a line such as "sep=;" does.
fs_status fs_sheet_parse(fs_pool *pool, const fs_file *file, fs_heading_counter *count_headings,
                         fs_sheet *sheet, fs_error *error);

// From the header's columns that have a path: the spelling of names and remarks says nothing.
void fs_sheet_find_decimal_marks(fs_sheet *sheet, const char *const paths[]);

// With a decimal point or a decimal comma.
bool fs_sheet_is_number(const char *cell);

// Empty beyond the row's end.
const char *fs_sheet_cell(const fs_sheet_row *row, int column);

// A number is given a decimal point, or refused if it could mean two things. Other text stays.
fs_status fs_sheet_value(fs_pool *pool, const fs_sheet *sheet, const char *cell, fs_location where,
                         const char **value, fs_error *error);
