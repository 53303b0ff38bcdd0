#include "solver/model/doubts.h"

#include "base/lists.h"

#include <string.h>

static bool is_listed(const fs_doubts *doubts, const fs_doubt *doubt)
{
    for (int i = 0; i < doubts->count; i++)
        if (doubts->items[i].result == doubt->result &&
            strcmp(doubts->items[i].message, doubt->message) == 0)
            return true;
    return false;
}

fs_status fs_raise_doubt(fs_warnings *warnings, fs_doubt doubt, fs_error *error, const char *format,
                         ...)
{
    fs_pool *pool = &warnings->pool;
    va_list arguments;
    va_start(arguments, format);
    doubt.message = fs_format_list(pool, format, arguments);
    va_end(arguments);
    if (!warnings->doubts)
        warnings->doubts = FS_NEW(pool, fs_doubts, 1);
    FS_CHECK_MEMORY(pool, error);
    fs_doubts *doubts = warnings->doubts;
    if (is_listed(doubts, &doubt))
        return FS_OK;
    if (doubts->count == doubts->capacity) {
        const int capacity = FS_MAX(2 * doubts->capacity, 8);
        fs_doubt *items = FS_NEW(pool, fs_doubt, capacity);
        FS_CHECK_MEMORY(pool, error);
        for (int i = 0; i < doubts->count; i++)
            items[i] = doubts->items[i];
        *doubts = (fs_doubts){doubts->count, capacity, items};
    }
    doubts->items[doubts->count++] = doubt;
    return FS_OK;
}
