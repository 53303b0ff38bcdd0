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

// The header is the first row in which `is_heading` knows a cell other than the first; rows above
// it are titles. It also tells the separator, unless a line such as "sep=;" does.
fs_status fs_sheet_parse(fs_pool *pool, const fs_file *file, bool (*is_heading)(const char *cell),
                         fs_sheet *sheet, fs_error *error);

// Empty beyond the row's end.
const char *fs_sheet_cell(const fs_sheet_row *row, int column);

// A number is given a decimal point, or refused if it could mean two things. Other text stays.
fs_status fs_sheet_value(fs_pool *pool, const fs_sheet *sheet, const char *cell, fs_location where,
                         const char **value, fs_error *error);
