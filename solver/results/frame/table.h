// Tables: all that a report says, in no format's terms. The summary, JSON, CSV and HTML are each
// drawn from them, so a value that is put into a row appears in all of them.
//
// A row is a list of cells, each under a named column. A cell holds numbers, text or a further
// table. A result is one row, and so is a whole report.
#pragma once

#include "mesh/label.h"
#include "solver/model/model.h"
#include "solver/model/quantity.h"

// What a number measures, which gives its unit and how it is rounded.
typedef enum {
    FS_AS_NUMBER,
    FS_AS_COUNT,
    FS_AS_PERCENTAGE, // a share of 1, which people see in per cent
    FS_AS_LENGTH,
    FS_AS_POSITION,
    FS_AS_BOUNDS, // the lower corner, then the upper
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
    FS_AS_ANGLE,
    FS_AS_SECONDS,
    FS_AS_VERDICT, // this and the next are kinds of text
    FS_AS_PROSE,
    FS_MEASURE_COUNT
} fs_measure;

static inline fs_measure fs_measure_of(fs_quantity quantity)
{
    return (const fs_measure[FS_QUANTITY_COUNT]){[FS_DISPLACEMENT] = FS_AS_LENGTH,
                                                 [FS_VON_MISES] = FS_AS_STRESS,
                                                 [FS_TEMPERATURE] = FS_AS_TEMPERATURE,
                                                 [FS_BOLT_FORCE] = FS_AS_FORCE,
                                                 [FS_SLIP] = FS_AS_LENGTH,
                                                 [FS_OPENING] = FS_AS_LENGTH,
                                                 [FS_CONTACT_PRESSURE] = FS_AS_STRESS,
                                                 [FS_FREQUENCY] = FS_AS_FREQUENCY}[quantity];
}

// "mm^2". Empty for a measure without a unit, and for most in a case that names no units.
fs_label fs_unit_of(const fs_units *units, fs_measure measure);

// Its strings must outlive the table. Only the key is required.
typedef struct {
    // In JSON, where dots nest objects. A key that begins with _ is left out, and a row with the
    // key "" is written as that value alone.
    const char *key;
    // On the page, which leaves out a column without one. "Fx|Fy|Fz" splits a vector into columns.
    const char *title;
    fs_measure measure;
    // The summary's wording; see io/report/summary.h. That of a table words each of its rows.
    // Without it, a titled value of a result gets a line of its own, and "" keeps it out.
    const char *wording;

    const char *csv; // the first CSV column that it fills; for a table, what its rows are called
    int severity;    // 1 or -1 if envelopes collect its highest or its lowest value
    int digits;      // that the summary shows, if not 6
    double noise;    // people see values up to this as 0

    const char *heading;  // of a table: wording before its first row
    bool precedes_images; // of a table on the page
} fs_column;

#define FS_COLUMN(...) ((fs_column){__VA_ARGS__})

typedef enum {
    FS_CELL_NUMBER,
    FS_CELL_NUMBERS,
    FS_CELL_ID,
    FS_CELL_FLAG,
    FS_CELL_TEXT,
    FS_CELL_TEXTS,
    // The rest are tables.
    FS_CELL_LIST,
    FS_CELL_NAMED_ROWS,
    FS_CELL_CHAPTERS, // a list whose rows are each shown in full, as results are
    FS_CELL_PART      // one row, whose cells count as those of the row that holds it
} fs_cell_kind;

typedef struct fs_row fs_row;

typedef struct fs_cell {
    fs_column column;
    fs_cell_kind kind;
    int count; // of its numbers, texts or rows
    union {
        const double *numbers;
        int64_t id;
        bool flag;
        const char *const *texts;
        fs_row *rows;
    };
    fs_row *last_row;
    struct fs_table_memory *memory;
    struct fs_cell *next;
} fs_cell;

typedef fs_cell fs_table;

struct fs_row {
    const char *name;  // in a table of named rows
    bool is_unprinted; // the summary passes over it
    fs_cell *cells, *last_cell;
    struct fs_table_memory *memory;
    fs_row *next;
};

// The pool owns the row and all that is put into it; numbers and texts are copied. If memory runs
// out, the pool is marked and these calls return NULL, which all of them accept.
fs_row *fs_new_row(fs_pool *pool);

void fs_put_number(fs_row *row, fs_column column, double value);
void fs_put_numbers(fs_row *row, fs_column column, int count, const double values[]);
void fs_put_vector(fs_row *row, fs_column column, fs_vector3 vector);
void fs_put_bounds(fs_row *row, fs_vector3 lower, fs_vector3 upper);
void fs_put_id(fs_row *row, fs_column column, int64_t id);
void fs_put_flag(fs_row *row, const char *key, bool flag);
void fs_put_text(fs_row *row, fs_column column, const char *text); // nothing for NULL
void fs_put_texts(fs_row *row, fs_column column, int count, const char *const texts[]);

// Prose. Under KEY_note, it follows the value of KEY.
void fs_put_note(fs_row *row, const char *key, const char *format, ...) FS_PRINTF(3);

// The value, and KEY_at with its node and position.
void fs_put_peak(fs_row *row, fs_column column, const fs_mesh *mesh, double value, fs_index node);

// Words for the summary alone, which may quote the row's other cells.
void fs_put_wording(fs_row *row, const char *wording);

fs_table *fs_put_table(fs_row *row, fs_cell_kind kind, fs_column column);
fs_row *fs_add_row(fs_table *table, const char *name);

// A part is new, or shows the cells that another row has by now.
fs_row *fs_put_part(fs_row *row, const char *key);
void fs_include_part(fs_row *row, const char *key, const fs_row *part);

// The cell with this key, in the row or in its parts; or NULL.
const fs_cell *fs_find_cell(const fs_row *row, const char *key);

// The cell whose key is another's with an ending: "_at.node", "_case" or "_note". Or NULL.
const fs_cell *fs_find_remark(const fs_row *row, const fs_cell *cell, const char *ending);

// NAN and NULL if there is no such cell.
double fs_number_in(const fs_row *row, const char *key);
const char *fs_text_in(const fs_row *row, const char *key);

// Shows the value of a cell under another column; nothing for NULL. The cell must outlive the row.
void fs_put_copy(fs_row *row, fs_column column, const fs_cell *cell);

// The key with an ending, owned by the row's pool.
const char *fs_derived_key(fs_row *row, const char *key, const char *ending);

static inline void fs_print_row_if(fs_row *row, bool is_printed)
{
    if (row)
        row->is_unprinted = !is_printed;
}

static inline bool fs_is_table(const fs_cell *cell)
{
    return cell->kind >= FS_CELL_LIST;
}

// One of a cell's numbers, as people see it.
static inline double fs_shown_number(const fs_cell *cell, int index)
{
    const double value = cell->numbers[index];
    return fabs(value) <= cell->column.noise          ? 0
           : cell->column.measure == FS_AS_PERCENTAGE ? 100 * value
                                                      : value;
}
