#include "io/case/material_tables.h"

// In any scale, no solid is colder or hotter.
static const double LEAST_TEMPERATURE = -460, GREATEST_TEMPERATURE = 1e4;

// Real materials yield at strains from 1e-4 to 0.05. Beyond these bounds, units have been mixed.
static const double LEAST_YIELD_STRAIN = 1e-7, GREATEST_YIELD_STRAIN = 0.3;

enum { MOST_COLUMNS = 3 };

typedef struct {
    fs_setting *setting;
    int count, width;
    double *columns[MOST_COLUMNS];
} rows;

bool fs_is_table(fs_setting *setting)
{
    return fs_item_count(setting) > 0 && config_setting_is_list(fs_item(setting, 0));
}

// A single row needs no parentheses of its own.
static fs_setting *row_of(const rows *table, int index)
{
    return fs_is_table(table->setting) ? fs_item(table->setting, index) : table->setting;
}

// All rows are as wide as the first. `form` tells how to write them.
static fs_status read_rows(const fs_settings *from, fs_setting *setting, int most_columns,
                           const char *form, rows *table)
{
    *table = (rows){setting, fs_is_table(setting) ? fs_item_count(setting) : 1};
    if (table->count > FS_MAX_CURVE_POINTS)
        return FS_REJECT_SETTING(from, setting, "`%s` has %d points\nGive at most %d.",
                                 setting->name, table->count, FS_MAX_CURVE_POINTS);
    table->width = fs_item_count(row_of(table, 0)) == most_columns ? most_columns : 2;
    for (int c = 0; c < MOST_COLUMNS; c++)
        table->columns[c] = FS_NEW(from->pool, double, table->count);
    FS_CHECK_MEMORY(from->pool, from->error);
    for (int i = 0; i < table->count; i++) {
        fs_setting *row = row_of(table, i);
        if (fs_item_count(row) != table->width)
            return FS_REJECT_SETTING(from, row, "a point of `%s` needs %d numbers here, not %d\n%s",
                                     setting->name, table->width, fs_item_count(row), form);
        for (int c = 0; c < table->width; c++)
            FS_TRY(fs_read_number(from, fs_item(row, c), &table->columns[c][i]));
    }
    return FS_OK;
}

// They stand in the last column.
static fs_status check_temperatures(const fs_settings *from, const rows *table, bool may_repeat)
{
    const double *temperatures = table->columns[table->width - 1];
    for (int i = 0; i < table->count; i++) {
        if (temperatures[i] < LEAST_TEMPERATURE || temperatures[i] > GREATEST_TEMPERATURE)
            return FS_REJECT_SETTING(from, row_of(table, i),
                                     "`%s` has a point at a temperature of %g\n"
                                     "Put the temperature last in each point.",
                                     table->setting->name, temperatures[i]);
        if (i > 0 && (temperatures[i] < temperatures[i - 1] ||
                      (temperatures[i] == temperatures[i - 1] && !may_repeat)))
            return FS_REJECT_SETTING(from, row_of(table, i),
                                     "in `%s`, the temperature %g follows %g\nList the points by "
                                     "rising temperature, and put the temperature last in each.",
                                     table->setting->name, temperatures[i], temperatures[i - 1]);
    }
    return FS_OK;
}

fs_status fs_read_temperature_table(const fs_settings *from, fs_setting *setting,
                                    fs_polyline *table)
{
    rows given;
    FS_TRY(read_rows(from, setting, 2, "Write each as (value, temperature).", &given));
    *table = (fs_polyline){given.count, given.columns[1], given.columns[0]};
    return check_temperatures(from, &given, false);
}

static fs_status check_yield_point(const fs_settings *from, fs_setting *row, double stress,
                                   double strain, double young)
{
    if (stress >= 0 && strain > 1 && strain > stress)
        return FS_REJECT_SETTING(from, row,
                                 "`plastic` starts with a stress of %g at a strain of %g\n"
                                 "Put the stress first in each point: (%g, 0).",
                                 stress, strain, strain);
    if (strain != 0 || stress <= 0)
        return FS_REJECT_SETTING(
            from, row,
            "`plastic` starts with a stress of %g at a plastic strain of %g\nStart with the yield "
            "stress at 0, as in (235, 0). Plastic strain is the total strain less stress / young.",
            stress, strain);
    if (young > 0 &&
        (stress < LEAST_YIELD_STRAIN * young || stress > GREATEST_YIELD_STRAIN * young))
        return FS_REJECT_SETTING(from, row,
                                 "a yield stress of %g beside young = %g means an elastic strain "
                                 "of %.3g\nGive `plastic` and `young` in the same unit.",
                                 stress, young, stress / young);
    return FS_OK;
}

static fs_status check_hardening(const fs_settings *from, const rows *table, int index)
{
    const double *stresses = table->columns[0], *strains = table->columns[1];
    if (strains[index] <= strains[index - 1])
        return FS_REJECT_SETTING(from, row_of(table, index),
                                 "in `plastic`, the strain %g follows %g\nList the points by "
                                 "rising plastic strain, each as (stress, plastic strain).",
                                 strains[index], strains[index - 1]);
    if (stresses[index] <= 0)
        return FS_REJECT_SETTING(from, row_of(table, index),
                                 "`plastic` has a stress of %g at a strain of %g\n"
                                 "Give each point as a stress above 0, then its plastic strain.",
                                 stresses[index], strains[index]);
    return FS_OK;
}

fs_status fs_read_plastic_curves(const fs_settings *from, fs_setting *setting, double young,
                                 fs_hardening_curves *curves)
{
    rows given;
    FS_TRY(read_rows(from, setting, 3,
                     "Write pairs of stress and plastic strain, as in ((235, 0), (435, 0.2)), or "
                     "add a temperature to every one.",
                     &given));
    if (given.width == 3)
        FS_TRY(check_temperatures(from, &given, true));
    const double *stresses = given.columns[0], *strains = given.columns[1], *at = given.columns[2];
    fs_polyline *lines = FS_NEW(from->pool, fs_polyline, given.count);
    double *temperatures = FS_NEW(from->pool, double, given.count);
    FS_CHECK_MEMORY(from->pool, from->error);
    int count = 0;
    for (int i = 0; i < given.count; i++) {
        if (i > 0 && at[i] == at[i - 1]) {
            FS_TRY(check_hardening(from, &given, i));
        } else {
            FS_TRY(check_yield_point(from, row_of(&given, i), stresses[i], strains[i], young));
            temperatures[count] = at[i];
            lines[count++] = (fs_polyline){0, strains + i, stresses + i};
        }
        lines[count - 1].count++;
    }
    *curves = (fs_hardening_curves){count, temperatures, lines};
    return FS_OK;
}
