#include "io/case/ties.h"

#include "io/case/places.h"
#include "solver/constraints/ties.h"

static fs_status read_tie(const fs_settings *from, fs_setting *group, const char *name,
                          fs_tie_entry *tie)
{
    fs_setting *between = fs_member(group, "between");
    if (!between == !fs_member(group, "on"))
        return FS_REJECT_SETTING(
            from, group,
            "tie \"%s\" needs exactly one of `between` and `on`\nWrite between "
            "= (\"lid\", \"rim\"), or on = { z = 10; } for both sides at once.",
            name);
    FS_TRY(fs_read_entry(from, group, name, &tie->entry));
    FS_TRY(fs_read_positive(from, fs_member(group, "within"), &tie->within));
    const fs_region *on = &tie->entry.region;
    tie->has_name = fs_member(group, "name") ||
                    (on->place_count == 1 && on->places->group && !strcmp(on->places->group, name));
    if (!between)
        return FS_OK;
    if (fs_item_count(between) != 2)
        return FS_REJECT_SETTING(
            from, between,
            "`between` needs two selections, not %d\nWrite (\"lid\", \"rim\"); "
            "a side of several places is a list of its own.",
            fs_item_count(between));
    FS_TRY(fs_read_region(from, fs_item(between, 0), &tie->entry.region));
    return fs_read_region(from, fs_item(between, 1), &tie->other_side);
}

fs_status fs_read_ties(const fs_settings *from, fs_setting *root, fs_description *description)
{
    static const char *const keys[] = {"between", "on", "within", "name", NULL};
    fs_entry_list list;
    FS_TRY(fs_open_list(from, fs_member(root, "ties"), "tie", keys, &list));
    description->tie_count = list.count;
    description->ties = FS_NEW(from->pool, fs_tie_entry, list.count);
    FS_CHECK_MEMORY(from->pool, from->error);
    for (int i = 0; i < list.count; i++)
        FS_TRY(read_tie(from, fs_item(list.setting, i), list.names[i], &description->ties[i]));
    return FS_OK;
}
