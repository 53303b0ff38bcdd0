#include "solver/results/frame/table.h"

#include <stdio.h>
#include <string.h>

fs_label fs_unit_of(const fs_units *units, fs_measure measure)
{
    const fs_units named = units ? *units : (fs_units){0};
    const char *const words[FS_MEASURE_COUNT][2] = {[FS_AS_PERCENTAGE] = {"%"},
                                                    [FS_AS_LENGTH] = {named.length},
                                                    [FS_AS_POSITION] = {named.length},
                                                    [FS_AS_BOUNDS] = {named.length},
                                                    [FS_AS_AREA] = {named.length, "^2"},
                                                    [FS_AS_VOLUME] = {named.length, "^3"},
                                                    [FS_AS_MASS] = {named.mass},
                                                    [FS_AS_FORCE] = {named.force},
                                                    [FS_AS_MOMENT] = {named.force, named.length},
                                                    [FS_AS_STRESS] = {named.stress},
                                                    [FS_AS_ENERGY] = {named.energy},
                                                    [FS_AS_POWER] = {named.power},
                                                    [FS_AS_HEAT_FLUX] = {named.heat_flux},
                                                    [FS_AS_FREQUENCY] = {units ? "Hz" : NULL},
                                                    [FS_AS_ANGLE] = {"rad"},
                                                    [FS_AS_SECONDS] = {"s"}};
    fs_label unit = {0};
    if (words[measure][0])
        snprintf(unit.text, sizeof unit.text, "%s%s%s", words[measure][0],
                 measure == FS_AS_MOMENT ? " " : "", words[measure][1] ? words[measure][1] : "");
    return unit;
}

// Cells are small and many, so they share the pool's allocations.
typedef struct fs_table_memory {
    fs_pool *pool;
    char *unused;
    size_t room;
} table_memory;

enum { CHUNK_BYTES = 16 << 10, ALIGNMENT = 8 };

static void *take(table_memory *memory, size_t size)
{
    size = (size / ALIGNMENT + 1) * ALIGNMENT;
    if (size > memory->room) {
        memory->unused = fs_allocate(memory->pool, FS_MAX(size, CHUNK_BYTES), 1);
        memory->room = memory->unused ? FS_MAX(size, CHUNK_BYTES) : 0;
        if (!memory->unused)
            return NULL;
    }
    memory->room -= size;
    memory->unused += size;
    return memory->unused - size;
}

// An empty text stands in if memory runs out.
static const char *joined(table_memory *memory, const char *text, const char *ending)
{
    const size_t size = strlen(text) + strlen(ending) + 1;
    char *copy = take(memory, size);
    if (copy)
        snprintf(copy, size, "%s%s", text, ending);
    return copy ? copy : "";
}

const char *fs_derived_key(fs_row *row, const char *key, const char *ending)
{
    return row ? joined(row->memory, key, ending) : "";
}

static fs_row *make_row(table_memory *memory)
{
    fs_row *row = memory ? take(memory, sizeof *row) : NULL;
    if (row)
        row->memory = memory;
    return row;
}

fs_row *fs_new_row(fs_pool *pool)
{
    table_memory *memory = FS_NEW(pool, table_memory, 1);
    if (memory)
        memory->pool = pool;
    return make_row(memory);
}

// Room for its values follows the cell.
static fs_cell *put_cell(fs_row *row, fs_column column, fs_cell_kind kind, int count, size_t size)
{
    fs_cell *cell = row ? take(row->memory, sizeof *cell + (size_t)count * size) : NULL;
    if (!cell)
        return NULL;
    *cell = (fs_cell){column, kind, count, .memory = row->memory};
    *(row->cells ? &row->last_cell->next : &row->cells) = cell;
    return row->last_cell = cell;
}

static void put_numbers(fs_row *row, fs_column column, fs_cell_kind kind, int count,
                        const double values[])
{
    fs_cell *cell = put_cell(row, column, kind, count, sizeof *values);
    if (cell)
        cell->numbers = memcpy(cell + 1, values, (size_t)count * sizeof *values);
}

void fs_put_number(fs_row *row, fs_column column, double value)
{
    put_numbers(row, column, FS_CELL_NUMBER, 1, &value);
}

void fs_put_numbers(fs_row *row, fs_column column, int count, const double values[])
{
    put_numbers(row, column, FS_CELL_NUMBERS, count, values);
}

void fs_put_vector(fs_row *row, fs_column column, fs_vector3 vector)
{
    fs_put_numbers(row, column, 3, (const double[]){vector.x, vector.y, vector.z});
}

void fs_put_bounds(fs_row *row, fs_vector3 lower, fs_vector3 upper)
{
    fs_put_numbers(row, FS_COLUMN("bounds", "Bounds", FS_AS_BOUNDS), 6,
                   (const double[]){lower.x, lower.y, lower.z, upper.x, upper.y, upper.z});
}

void fs_put_id(fs_row *row, fs_column column, int64_t id)
{
    fs_cell *cell = put_cell(row, column, FS_CELL_ID, 1, 0);
    if (cell)
        cell->id = id;
}

void fs_put_flag(fs_row *row, const char *key, bool flag)
{
    fs_cell *cell = put_cell(row, FS_COLUMN(key), FS_CELL_FLAG, 1, 0);
    if (cell)
        cell->flag = flag;
}

static void put_texts(fs_row *row, fs_column column, fs_cell_kind kind, int count,
                      const char *const texts[])
{
    fs_cell *cell = put_cell(row, column, kind, count, sizeof *texts);
    if (!cell)
        return;
    const char **copies = (const char **)(cell + 1);
    for (int i = 0; i < count; i++)
        copies[i] = joined(row->memory, texts[i], "");
    cell->texts = copies;
}

void fs_put_text(fs_row *row, fs_column column, const char *text)
{
    if (text)
        put_texts(row, column, FS_CELL_TEXT, 1, &text);
}

void fs_put_note(fs_row *row, const char *key, const char *format, ...)
{
    char note[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    fs_put_text(row, FS_COLUMN(key, NULL, FS_AS_PROSE), note);
}

void fs_put_texts(fs_row *row, fs_column column, int count, const char *const texts[])
{
    put_texts(row, column, FS_CELL_TEXTS, count, texts);
}

void fs_put_peak(fs_row *row, fs_column column, const fs_mesh *mesh, double value, fs_index node)
{
    fs_put_number(row, column, value);
    fs_put_id(row, FS_COLUMN(fs_derived_key(row, column.key, "_at.node")), mesh->node_ids[node]);
    fs_put_vector(row,
                  FS_COLUMN(fs_derived_key(row, column.key, "_at.position"), NULL, FS_AS_POSITION),
                  mesh->positions[node]);
}

void fs_put_wording(fs_row *row, const char *wording)
{
    fs_put_text(row, FS_COLUMN("_", .wording = wording), "");
}

void fs_put_copy(fs_row *row, fs_column column, const fs_cell *cell)
{
    fs_cell *copy = cell ? put_cell(row, column, cell->kind, cell->count, 0) : NULL;
    if (!copy)
        return;
    *copy = *cell;
    copy->column = column;
    copy->next = NULL;
}

fs_table *fs_put_table(fs_row *row, fs_cell_kind kind, fs_column column)
{
    return put_cell(row, column, kind, 0, 0);
}

fs_row *fs_add_row(fs_table *table, const char *name)
{
    fs_row *row = table ? make_row(table->memory) : NULL;
    if (!row)
        return NULL;
    row->name = name ? joined(table->memory, name, "") : NULL;
    *(table->count++ > 0 ? &table->last_row->next : &table->rows) = row;
    return table->last_row = row;
}

fs_row *fs_put_part(fs_row *row, const char *key)
{
    return fs_add_row(fs_put_table(row, FS_CELL_PART, FS_COLUMN(key)), NULL);
}

void fs_include_part(fs_row *row, const char *key, const fs_row *part)
{
    fs_row *view = part ? fs_put_part(row, key) : NULL;
    if (view) {
        view->cells = part->cells;
        view->is_unprinted = part->is_unprinted;
    }
}

static const fs_cell *find(const fs_row *row, const char *key, const char *ending)
{
    const size_t length = strlen(key);
    for (const fs_cell *cell = row ? row->cells : NULL; cell; cell = cell->next) {
        if (strncmp(cell->column.key, key, length) == 0 &&
            strcmp(cell->column.key + length, ending) == 0)
            return cell;
        const fs_cell *within = cell->kind == FS_CELL_PART ? find(cell->rows, key, ending) : NULL;
        if (within)
            return within;
    }
    return NULL;
}

const fs_cell *fs_find_cell(const fs_row *row, const char *key)
{
    return find(row, key, "");
}

const fs_cell *fs_find_remark(const fs_row *row, const fs_cell *cell, const char *ending)
{
    return find(row, cell->column.key, ending);
}

double fs_number_in(const fs_row *row, const char *key)
{
    const fs_cell *cell = fs_find_cell(row, key);
    return cell && cell->kind == FS_CELL_NUMBER ? *cell->numbers : NAN;
}

const char *fs_text_in(const fs_row *row, const char *key)
{
    const fs_cell *cell = fs_find_cell(row, key);
    return cell && cell->kind == FS_CELL_TEXT ? *cell->texts : NULL;
}
