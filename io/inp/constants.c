// The data lines of a material's options: constants, and the temperature at which they hold.
#include "io/inp/materials.h"

enum { FIELDS_IN_LINE = 8 };

fs_status fs_inp_require_material(const fs_inp_reader *reader, const fs_inp_card *card)
{
    if (reader->material)
        return FS_OK;
    return FS_REJECT(reader->error, card->where,
                     "%s belongs to no material\nPut it right after a *MATERIAL.", card->text);
}

// "7,85e-9" would be a density of 7 at a temperature of 85e-9.
static bool has_decimal_comma(const char *field, const fs_inp_rows *after)
{
    field += strspn(field, " \t+-");
    const char *end = field + strspn(field, "0123456789");
    return end > field && end + 1 == after->at && fs_is_digit(*after->at);
}

// The temperature follows the constants.
static fs_status read_set(fs_inp_rows *rows, int width, int required, double values[],
                          bool *is_doubtful)
{
    for (int i = 0; i < width; i++) {
        if (i > 0 && i % FIELDS_IN_LINE == 0) {
            FS_TRY(fs_inp_end_row(rows));
            fs_inp_next_row(rows);
        }
        const char *field = rows->at;
        FS_TRY((i < required ? fs_inp_take_real : fs_inp_take_optional)(rows, "a material constant",
                                                                        &values[i]));
        *is_doubtful = has_decimal_comma(field, rows);
    }
    FS_TRY(fs_inp_take_optional(rows, "a temperature", &values[width]));
    return fs_inp_end_row(rows);
}

static bool are_alike(const double first[], const double second[], int width)
{
    for (int i = 0; i < width; i++)
        if (first[i] != second[i])
            return false;
    return true;
}

static void keep_set_at_zero(fs_inp_constants *table)
{
    const fs_table_place place = fs_place_among(table->count, table->temperatures, 0);
    for (int i = 0; i < table->width; i++)
        table->values[i] = fs_value_at_place(table->values, table->width, i, place);
    table->count = 1;
}

fs_status fs_inp_read_constants(fs_inp_reader *reader, const fs_inp_card *card, int width,
                                int required, fs_inp_constants *table)
{
    FS_GROWING(double) temperatures = {0}, values = {0};
    fs_inp_rows rows;
    bool is_level = true;
    FS_TRY(fs_inp_require_material(reader, card));
    FS_TRY(fs_inp_first_row(card, &rows, reader->error));
    do {
        double set[FS_INP_MOST_CONSTANTS + 1] = {0};
        bool is_doubtful = false;
        FS_TRY(read_set(&rows, width, required, set, &is_doubtful));
        if (values.count == 0 && is_doubtful && set[width] != 0 &&
            !fs_inp_next_row(&(fs_inp_rows[]){rows}[0]))
            return FS_REJECT(reader->error, rows.where,
                             "the last comma could be a decimal one, or stand before a "
                             "temperature\nWrite the constants with decimal points.");
        if (values.count > 0) {
            const bool repeats = are_alike(set, values.items + values.count - width, width);
            const double last = temperatures.items[temperatures.count - 1];
            is_level &= repeats;
            if (set[width] <= last && repeats)
                continue;
            if (set[width] <= last)
                return FS_REJECT(reader->error, rows.where,
                                 "in %s, the temperature %g follows %g\nGive one set of constants "
                                 "for each temperature, in rising order.",
                                 card->text, set[width], last);
        }
        FS_APPEND(reader->kept, reader->error, temperatures, set[width]);
        for (int i = 0; i < width; i++)
            FS_APPEND(reader->kept, reader->error, values, set[i]);
    } while (fs_inp_next_row(&rows));
    *table = (fs_inp_constants){width, (int)temperatures.count, temperatures.items, values.items};
    if (is_level || !reader->has_temperatures)
        keep_set_at_zero(table);
    return FS_OK;
}

fs_status fs_inp_require_level(const fs_inp_reader *reader, const fs_inp_card *card,
                               const fs_inp_constants *table)
{
    if (table->count == 1)
        return FS_OK;
    return FS_REJECT(reader->error, card->where,
                     "this %s depends on the temperature, which is not supported\n"
                     "Give its constants for the working temperature only.",
                     card->text);
}

fs_status fs_inp_curve_of(fs_inp_reader *reader, const fs_inp_constants *table, int column,
                          fs_polyline *curve)
{
    const int count = table->count > 1 ? table->count : 0;
    double *values = FS_NEW(reader->kept, double, count);
    FS_CHECK_MEMORY(reader->kept, reader->error);
    for (int t = 0; t < count; t++)
        values[t] = table->values[t * table->width + column];
    *curve = (fs_polyline){count, table->temperatures, values};
    return FS_OK;
}
