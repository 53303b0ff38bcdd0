// Parts of a report as tables.
#pragma once

#include "solver/model/model.h"
#include "view/page/html.h"

#include <cJSON.h>

typedef enum {
    FS_AS_NUMBER,
    FS_AS_COUNT,
    FS_AS_PERCENTAGE,
    FS_AS_LENGTH,
    FS_AS_POSITION,
    FS_AS_AREA,
    FS_AS_VOLUME,
    FS_AS_MASS,
    FS_AS_FORCE,
    FS_AS_MOMENT,
    FS_AS_STRESS,
    FS_AS_ENERGY,
    FS_AS_POWER,
    FS_AS_HEAT_FLUX,
    FS_AS_TEMPERATURE,
    FS_AS_FREQUENCY,
    FS_AS_SECONDS,
    FS_AS_VERDICT,
} fs_measure;

// A key may lead through objects and arrays, as in "modes.0.number", and an empty one takes the row
// itself. A list of these ends with a NULL key.
typedef struct {
    const char *key, *title;
    fs_measure measure;
} fs_column;

typedef struct {
    fs_html html;
    const fs_units *units; // or NULL
    double part_size;
} fs_page;

// NULL if it is not there.
const cJSON *fs_report_item(const cJSON *parent, const char *key);

// Of a number, or the largest in a vector.
double fs_size_of_value(const cJSON *value);

// A number, a vector or a text. Beside `size`, or the vector's own
// size if that is greater, rounding noise shows as 0.
void fs_put_value(fs_page *page, const cJSON *value, fs_measure measure, double size);

// With a blank before it.
void fs_put_unit(fs_page *page, fs_measure measure);

// A row for each of the object's keys that it has. KEY_at, KEY_case and KEY_note add remarks.
void fs_put_facts(fs_page *page, const cJSON *object, const fs_column facts[]);

// A row for each item of an array, or each member of an object after its name. Columns that no row
// has are left out, and so is a table without rows. The heading may be NULL.
void fs_put_table(fs_page *page, const char *heading, const cJSON *rows, const fs_column columns[]);
