#include "io/report/json.h"

#include "base/printable.h"

#include <cJSON.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// cJSON allocates from this pool and accepts NULL for what it failed to make, so one check at the
// end serves the whole report.
static fs_pool json_pool;

static void *allocate(size_t size)
{
    return fs_allocate(&json_pool, size, 1);
}

static void leave_to_pool(void *memory)
{
    (void)memory;
}

static cJSON *json_of_row(const fs_row *row);

static cJSON *json_of_text(const char *text)
{
    return cJSON_CreateString(fs_valid_utf8(text).text);
}

static cJSON *json_of_list(const fs_cell *cell)
{
    cJSON *list = cJSON_CreateArray();
    if (fs_is_table(cell))
        for (const fs_row *row = cell->rows; row; row = row->next)
            cJSON_AddItemToArray(list, json_of_row(row));
    else if (cell->column.measure == FS_AS_BOUNDS)
        for (int i = 0; i < cell->count; i += 3)
            cJSON_AddItemToArray(list, cJSON_CreateDoubleArray(cell->numbers + i, 3));
    else
        for (int i = 0; i < cell->count; i++)
            cJSON_AddItemToArray(list, cell->kind == FS_CELL_TEXTS
                                           ? json_of_text(cell->texts[i])
                                           : cJSON_CreateNumber(cell->numbers[i]));
    return list;
}

static cJSON *json_of_cell(const fs_cell *cell)
{
    switch (cell->kind) {
    case FS_CELL_NUMBER:
        return cJSON_CreateNumber(*cell->numbers);
    case FS_CELL_ID: // a double would round a large one
        return cJSON_CreateRaw(fs_format(&json_pool, "%" PRId64, cell->id));
    case FS_CELL_FLAG:
        return cJSON_CreateBool(cell->flag);
    case FS_CELL_TEXT:
        return json_of_text(*cell->texts);
    case FS_CELL_NAMED_ROWS: {
        cJSON *object = cJSON_CreateObject();
        for (const fs_row *row = cell->rows; row; row = row->next)
            cJSON_AddItemToObject(object, fs_valid_utf8(row->name).text, json_of_row(row));
        return object;
    }
    default:
        return json_of_list(cell);
    }
}

static void add_member(cJSON *object, const char *key, cJSON *value)
{
    for (const char *dot; (dot = strchr(key, '.')); key = dot + 1) {
        fs_label name;
        snprintf(name.text, sizeof name.text, "%.*s", (int)(dot - key), key);
        cJSON *inner = cJSON_GetObjectItemCaseSensitive(object, name.text);
        object = inner ? inner : cJSON_AddObjectToObject(object, name.text);
    }
    cJSON_AddItemToObjectCS(object, key, value);
}

static void add_cells(cJSON *object, const fs_row *row)
{
    for (const fs_cell *cell = row->cells; cell; cell = cell->next)
        if (cell->kind == FS_CELL_PART)
            add_cells(object, cell->rows);
        else if (*cell->column.key != '_')
            add_member(object, cell->column.key, json_of_cell(cell));
}

static cJSON *json_of_row(const fs_row *row)
{
    const fs_cell *alone = fs_find_cell(row, "");
    if (alone)
        return json_of_cell(alone);
    cJSON *object = cJSON_CreateObject();
    add_cells(object, row);
    return object;
}

fs_status fs_format_json(fs_pool *pool, const fs_row *report, const char **text, fs_error *error)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, leave_to_pool});
    const char *printed = cJSON_Print(json_of_row(report));
    *text = printed && !fs_pool_failed(&json_pool) ? fs_format(pool, "%s\n", printed) : NULL;
    cJSON_InitHooks(NULL);
    fs_pool_release(&json_pool);
    return *text ? FS_OK : FS_OUT_OF_MEMORY(error);
}
