#include "solver/model/switches.h"

#include <stdlib.h>
#include <string.h>

// The first character in that direction that is one of the stops, outside brackets, or that closes
// the bracket around the start. It lies just outside the text if there is none.
static int find_stop(const char *text, int at, int step, const char *stops)
{
    for (int depth = 0; at >= 0 && text[at]; at += step) {
        depth += step * ((text[at] == '(') - (text[at] == ')'));
        if (depth < 0 || (depth == 0 && strchr(stops, text[at])))
            break;
    }
    return at;
}

static const char *difference(fs_pool *pool, const char *text, int first, int first_end, int second,
                              int second_end)
{
    return fs_format(pool, "(%.*s)-(%.*s)", first_end - first, text + first, second_end - second,
                     text + second);
}

static fs_switch switch_at(fs_pool *pool, const char *text, int at)
{
    static const struct {
        const char *name;
        bool compares, is_gradual;
    } FUNCTIONS[] = {{"min", true}, {"max", true},        {"abs"},
                     {"atan2"},     {"exp", false, true}, {"tanh", false, true}};
    if (text[at] == '<' || text[at] == '>') {
        const int right = at + 1 + (text[at + 1] == '=');
        return (fs_switch){difference(pool, text, find_stop(text, at - 1, -1, ",?:&|") + 1, at,
                                      right, find_stop(text, right, 1, ",?:&|<>=!"))};
    }
    for (size_t i = 0; i < sizeof FUNCTIONS / sizeof *FUNCTIONS; i++) {
        if (strncmp(text + at, FUNCTIONS[i].name, strlen(FUNCTIONS[i].name)) != 0)
            continue;
        const int first = at + (int)strcspn(text + at, "(") + 1,
                  end = find_stop(text, first, 1, ",");
        return (fs_switch){
            FUNCTIONS[i].compares
                ? difference(pool, text, first, end, end + 1, find_stop(text, end + 1, 1, ","))
                : fs_format(pool, "((%.*s))", end - first, text + first),
            FUNCTIONS[i].is_gradual};
    }
    return (fs_switch){0};
}

static int compare_lengths(const void *a, const void *b)
{
    const fs_switch *first = a, *second = b;
    const int longer = (int)strlen(first->text) - (int)strlen(second->text);
    const int order = longer != 0 ? longer : strcmp(first->text, second->text);
    return order != 0 ? order : first->is_gradual - second->is_gradual;
}

fs_status fs_find_switches(fs_pool *pool, int count, const char *const texts[],
                           fs_switches *switches, fs_error *error)
{
    size_t length = 0;
    for (int i = 0; i < count; i++)
        length += texts[i] ? strlen(texts[i]) : 0;
    *switches = (fs_switches){.items = FS_NEW(pool, fs_switch, length + 1)};
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < count; i++)
        for (int at = 0; texts[i] && texts[i][at]; at++) {
            const fs_switch found = switch_at(pool, texts[i], at);
            if (found.text)
                switches->items[switches->count++] = found;
        }
    FS_CHECK_MEMORY(pool, error);
    qsort(switches->items, (size_t)switches->count, sizeof *switches->items, compare_lengths);
    const int listed = switches->count;
    switches->count = 0;
    for (int i = 0; i < listed; i++)
        if (i == 0 || compare_lengths(&switches->items[i - 1], &switches->items[i]) != 0)
            switches->items[switches->count++] = switches->items[i];
    return FS_OK;
}
