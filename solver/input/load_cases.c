// Each load case becomes a description of the whole model: the common one, with the case's loads
// and with its supports after the common ones.
#include "solver/input/study.h"

#include <string.h>

// Over all cases with supports of their own, counting the common ones for each.
enum { MOST_SUPPORTS_IN_CASES = 100000 };

static bool moves(const fs_support_entry *support)
{
    for (int i = 0; i < support->count; i++)
        if (support->values[i] != 0)
            return true;
    return false;
}

static fs_status check_common(const fs_settings *from, fs_setting *root,
                              const fs_description *common)
{
    if (fs_member(root, "loads"))
        return FS_REJECT_SETTING(from, fs_member(root, "loads"),
                                 "`loads` stands beside `load_cases`\n"
                                 "Give these loads a load case of their own, and add it to the "
                                 "others in `combinations`.");
    for (int i = 0; i < common->support_count; i++) {
        fs_setting *move = fs_member(fs_item(fs_member(root, "supports"), i), "move");
        if (move && moves(&common->supports[i]))
            return FS_REJECT_SETTING(
                from, move,
                "support \"%s\" has a `move` in every load case, so a combination would count it "
                "several times\nPut the `move` into the `supports` of a load case.",
                common->supports[i].entry.name);
    }
    return FS_OK;
}

// Leaves out the support `except`.
static const fs_entry *find_support(const fs_description *description, const char *name, int except)
{
    for (int i = 0; i < description->support_count; i++)
        if (i != except && strcmp(description->supports[i].entry.name, name) == 0)
            return &description->supports[i].entry;
    return NULL;
}

// A derived name that is taken gains the support's number among all of the case's.
static fs_status make_name_distinct(const fs_settings *from, fs_setting *group,
                                    fs_description *description, int index)
{
    fs_entry *entry = &description->supports[index].entry;
    const fs_entry *other = find_support(description, entry->name, index);
    if (other && fs_member(group, "name"))
        return FS_REJECT_SETTING(from, fs_member(group, "name"),
                                 "\"%s\" already names another of the supports (%s:%ld)\n"
                                 "Give each a name of its own.",
                                 entry->name, other->where.file, other->where.line);
    const bool is_numbered =
        other && (entry->region.place_count != 1 || !entry->region.places->group);
    for (const char *stem = is_numbered ? "support" : entry->name; other; stem = entry->name) {
        entry->name = fs_format(from->pool, "%s_%d", stem, index + 1);
        FS_CHECK_MEMORY(from->pool, from->error);
        other = find_support(description, entry->name, index);
    }
    return FS_OK;
}

static fs_status read_own_supports(const fs_settings *from, fs_setting *group,
                                   fs_load_case_entry *entry)
{
    fs_description *all = &entry->description, own = *all;
    FS_TRY(fs_read_supports(from, group, &own));
    if (own.support_count == 0)
        return FS_OK;
    const int first = all->support_count;
    fs_support_entry *supports = FS_NEW(from->pool, fs_support_entry, first + own.support_count);
    FS_CHECK_MEMORY(from->pool, from->error);
    for (int i = 0; i < first + own.support_count; i++)
        supports[i] = i < first ? all->supports[i] : own.supports[i - first];
    all->supports = supports;
    all->support_count += own.support_count;
    entry->own_support_count = own.support_count;
    for (int i = 0; i < own.support_count; i++)
        FS_TRY(make_name_distinct(from, fs_item(fs_member(group, "supports"), i), all, first + i));
    return FS_OK;
}

fs_status fs_read_load_cases(const fs_settings *from, fs_setting *root,
                             const fs_description *common, fs_study_description *study)
{
    static const char *const keys[] = {"name", "loads", "supports", "reference_temperature", NULL};
    fs_entry_list list;
    FS_TRY(fs_open_short_list(from, fs_member(root, "load_cases"), "load_case", keys,
                              FS_MAX_LOAD_CASES, &list));
    study->cases = FS_NEW(from->pool, fs_load_case_entry, FS_MAX(list.count, 1));
    FS_CHECK_MEMORY(from->pool, from->error);
    if (!list.setting) {
        study->cases[study->case_count++] =
            (fs_load_case_entry){{common->path}, "default", .description = *common};
        return FS_OK;
    }
    if (list.count == 0)
        return FS_REJECT_SETTING(from, list.setting,
                                 "`load_cases` is empty\nGive at least one, or remove the key.");
    FS_TRY(check_common(from, root, common));
    study->lists_cases = true;
    for (int i = 0, support_total = 0; i < list.count; i++) {
        fs_setting *group = fs_item(list.setting, i);
        fs_load_case_entry *entry = &study->cases[study->case_count++];
        *entry = (fs_load_case_entry){fs_setting_location(from, group), list.names[i],
                                      .description = *common};
        FS_TRY(fs_read_loads(from, group, &entry->description));
        FS_TRY(read_own_supports(from, group, entry));
        support_total += entry->own_support_count > 0 ? entry->description.support_count : 0;
        if (support_total > MOST_SUPPORTS_IN_CASES)
            return FS_REJECT_SETTING(from, group,
                                     "the load cases with supports of their own have more than %d "
                                     "supports in all\nSplit them over several case files.",
                                     MOST_SUPPORTS_IN_CASES);
    }
    return FS_OK;
}
