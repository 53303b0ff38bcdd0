// The increments of nonlinear results, each in one row, so that any column can be plotted against
// any other.
#include "base/csv.h"
#include "io/report/csv.h"

#include <string.h>

// Some columns: a cell's numbers, under these endings.
typedef struct {
    const char *table, *key;
    const char *endings[7];
} column_group;

static const column_group OF_INCREMENT[] = {
    {NULL, "load_factor", {"load_factor"}},
    {NULL, "max_displacement", {"max_displacement"}},
    {NULL, "max_plastic_strain", {"max_plastic_strain"}},
    {NULL, "applied", {"fx", "fy", "fz"}},
    {NULL, "applied_moment", {"mx", "my", "mz"}},
};
static const column_group OF_PROBE[] = {{"probes", "displacement", {"ux", "uy", "uz"}},
                                        {"probes", "von_mises", {"von_mises"}}};
static const column_group OF_SUPPORT[] = {{"reactions", "", {"fx", "fy", "fz"}},
                                          {"reaction_moments", "", {"mx", "my", "mz"}}};

static const fs_row *increments_of(const fs_row *result)
{
    const fs_table *history = fs_find_cell(result, "history");
    return history ? history->rows : NULL;
}

static const fs_row *rows_of(const fs_row *increment, const char *table)
{
    return increment ? fs_find_cell(increment, table)->rows : NULL;
}

static const fs_row *find_named(const fs_row *row, const char *name)
{
    while (row && strcmp(row->name, name) != 0)
        row = row->next;
    return row;
}

// Without an increment, the headings.
static void put_group(fs_csv *csv, const column_group *group, const char *name,
                      const fs_row *increment)
{
    const fs_cell *cell = fs_find_cell(
        name ? find_named(rows_of(increment, group->table), name) : increment, group->key);
    for (int i = 0; group->endings[i]; i++) {
        if (increment) {
            fs_csv_number(csv, cell ? cell->numbers[i] : NAN);
            continue;
        }
        fs_text heading;
        snprintf(heading.text, sizeof heading.text, "%s%s%s", name ? name : "", name ? "." : "",
                 group->endings[i]);
        fs_csv_text(csv, heading.text);
    }
}

// The probes or the supports of all results, each once.
typedef struct {
    const column_group *groups; // two
    int count;
    const char **names;
} item_list;

static item_list list_items(fs_pool *pool, const fs_table *results, const column_group groups[2])
{
    int room = 0;
    for (const fs_row *result = results->rows; result; result = result->next)
        for (const fs_row *row = rows_of(increments_of(result), groups->table); row;
             row = row->next)
            room++;
    item_list list = {groups, 0, FS_NEW(pool, const char *, room)};
    for (const fs_row *result = results->rows; result && list.names; result = result->next)
        for (const fs_row *row = rows_of(increments_of(result), groups->table); row;
             row = row->next) {
            int place = 0;
            while (place < list.count && strcmp(list.names[place], row->name) != 0)
                place++;
            if (place == list.count)
                list.names[list.count++] = row->name;
        }
    return list;
}

static void end_row(fs_csv *csv, const item_list lists[2], const fs_row *increment)
{
    for (size_t i = 0; i < sizeof OF_INCREMENT / sizeof *OF_INCREMENT; i++)
        put_group(csv, &OF_INCREMENT[i], NULL, increment);
    for (const item_list *list = lists; list < lists + 2; list++)
        for (int i = 0; i < 2 * list->count; i++)
            put_group(csv, &list->groups[i % 2], list->names[i / 2], increment);
    fs_csv_end_row(csv);
}

bool fs_has_history(const fs_table *results)
{
    for (const fs_row *result = results->rows; result; result = result->next)
        if (increments_of(result))
            return true;
    return false;
}

void fs_write_history_csv(fs_pool *pool, const fs_table *results, fs_output *output)
{
    const item_list lists[2] = {list_items(pool, results, OF_PROBE),
                                list_items(pool, results, OF_SUPPORT)};
    fs_csv csv = {.output = output};
    fs_csv_text(&csv, "result");
    fs_csv_text(&csv, "increment");
    end_row(&csv, lists, NULL);
    for (const fs_row *result = results->rows; result; result = result->next) {
        int number = 1;
        for (const fs_row *increment = increments_of(result); increment;
             increment = increment->next) {
            fs_csv_text(&csv, fs_text_in(result, "name"));
            fs_csv_number(&csv, number++);
            end_row(&csv, lists, increment);
        }
    }
    fs_csv_flush(&csv);
}
