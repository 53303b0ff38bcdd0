// Each load case becomes a description of the whole model: the common one, with the case's loads
// and with its supports after the common ones.
#include "io/case/study.h"
#include "io/case/thermal.h"

#include <string.h>

// Over all cases with supports of their own, counting the common ones for each.
enum { MOST_SUPPORTS_IN_CASES = 100000 };

static fs_status check_common(const fs_settings *from, fs_setting *root,
                              const fs_description *common)
{
    if (fs_member(root, "loads"))
        return FS_REJECT_SETTING(from, fs_member(root, "loads"),
                                 "`loads` stands beside `load_cases`\n"
                                 "Give these loads a load case of their own, and add it to the "
                                 "others in `combinations`.");
    for (int i = 0; i < common->support_count; i++) {
        const char *key = fs_length(common->supports[i].turn) > 0 ? "turn" : "move";
        fs_setting *move = fs_member(fs_item(fs_member(root, "supports"), i), key);
        if (move && fs_support_moves(&common->supports[i]))
            return FS_REJECT_SETTING(
                from, move,
                "support \"%s\" has a `%s` in every load case, so a combination would count it "
                "several times\nPut the `%s` into the `supports` of a load case.",
                common->supports[i].entry.name, key, key);
    }
    return FS_OK;
}

// Among all but the last one.
static const fs_entry *find_support(const fs_description *description, const char *name)
{
    for (int i = 0; i < description->support_count - 1; i++)
        if (strcmp(description->supports[i].entry.name, name) == 0)
            return &description->supports[i].entry;
    return NULL;
}

// If the last support's name is derived and taken, it gains its number among all of the case's.
static fs_status make_name_distinct(const fs_settings *from, fs_setting *group,
                                    fs_description *description)
{
    fs_entry *entry = &description->supports[description->support_count - 1].entry;
    const fs_entry *other = find_support(description, entry->name);
    if (other && fs_member(group, "name"))
        return FS_REJECT_SETTING(from, fs_member(group, "name"),
                                 "\"%s\" already names another of the supports (%s:%ld)\n"
                                 "Give each a name of its own.",
                                 entry->name, other->where.file, other->where.line);
    const bool goes_by_group = entry->region.place_count == 1 && entry->region.places->group;
    for (const char *stem = goes_by_group ? entry->name : "support"; other; stem = entry->name) {
        entry->name = fs_format(from->pool, "%s_%d", stem, description->support_count);
        FS_CHECK_MEMORY(from->pool, from->error);
        other = find_support(description, entry->name);
    }
    return FS_OK;
}

static bool same_value(fs_setting *a, fs_setting *b)
{
    if (!a || !b || a->type != b->type)
        return a == b;
    if (a->type == CONFIG_TYPE_STRING)
        return strcmp(config_setting_get_string(a), config_setting_get_string(b)) == 0;
    if (!config_setting_is_aggregate(a))
        return config_setting_get_float(a) == config_setting_get_float(b);
    bool same = config_setting_length(a) == config_setting_length(b);
    for (unsigned i = 0; same && i < (unsigned)config_setting_length(a); i++) {
        fs_setting *item = config_setting_get_elem(a, i);
        same =
            same_value(item, item->name ? fs_member(b, item->name) : config_setting_get_elem(b, i));
    }
    return same;
}

static bool fixes_axes(fs_setting *support)
{
    fs_setting *fix = fs_member(support, "fix");
    const char *letters = fix ? config_setting_get_string(fix) : "";
    return letters && letters[strspn(letters, "xyzXYZ")] == '\0';
}

// Whether `b` has all that `a` has, but for the name, the move and the choice among x, y and z.
static bool repeats(fs_setting *a, fs_setting *b)
{
    bool same = true;
    for (unsigned i = 0; same && i < (unsigned)config_setting_length(a); i++) {
        const char *key = config_setting_get_elem(a, i)->name;
        same = strcmp(key, "name") == 0 || strcmp(key, "move") == 0 || strcmp(key, "turn") == 0 ||
               (strcmp(key, "fix") == 0 && fixes_axes(a) && fixes_axes(b)) ||
               same_value(fs_member(a, key), fs_member(b, key));
    }
    return same;
}

// A support that repeats a common one with a `move` moves that one, rather than fight it. Returns
// whether that leaves it nothing to hold.
static bool move_common(fs_setting *group, const fs_support_entry *own, fs_setting *common_list,
                        fs_support_entry common[])
{
    bool is_fixed[3] = {false}, is_turned = fs_length(own->turn) == 0;
    for (int i = 0; fs_support_moves(own) && i < fs_item_count(common_list); i++) {
        fs_setting *other = fs_item(common_list, i);
        if (fs_support_moves(&common[i]) || !repeats(group, other) || !repeats(other, group))
            continue;
        for (int a = 0; a < own->count; a++)
            for (int b = 0; b < common[i].count; b++)
                if (fs_length(fs_subtract(own->directions[a], common[i].directions[b])) == 0) {
                    common[i].values[b] = own->values[a];
                    is_fixed[a] = true;
                }
        if (memcmp(own->fixes_rotation, common[i].fixes_rotation, sizeof own->fixes_rotation) ==
            0) {
            common[i].turn = own->turn;
            common[i].names_rotation |= own->names_rotation;
            is_turned = true;
        }
    }
    return fs_support_moves(own) && is_turned &&
           is_fixed[0] + is_fixed[1] + is_fixed[2] == own->count;
}

static fs_status read_own_supports(const fs_settings *from, fs_setting *root, fs_setting *group,
                                   fs_load_case_entry *entry)
{
    fs_description *all = &entry->description, own = *all;
    FS_TRY(fs_read_supports(from, group, &own));
    if (own.support_count == 0)
        return FS_OK;
    const int common_count = all->support_count;
    fs_support_entry *supports =
        FS_NEW(from->pool, fs_support_entry, common_count + own.support_count);
    FS_CHECK_MEMORY(from->pool, from->error);
    memcpy(supports, all->supports, (size_t)common_count * sizeof *supports);
    all->supports = supports;
    entry->has_own_supports = true;
    for (int i = 0; i < own.support_count; i++) {
        fs_setting *support = fs_item(fs_member(group, "supports"), i);
        if (move_common(support, &own.supports[i], fs_member(root, "supports"), supports))
            continue;
        supports[all->support_count++] = own.supports[i];
        FS_TRY(make_name_distinct(from, support, all));
    }
    return FS_OK;
}

fs_status fs_read_load_cases(const fs_settings *from, fs_setting *root,
                             const fs_description *common, fs_study_description *study)
{
    static const char *const keys[] = {"name",
                                       "loads",
                                       "supports",
                                       "thermal",
                                       "reference_temperature",
                                       "analysis",
                                       "modes",
                                       "preload",
                                       "follower_pressure",
                                       "after",
                                       "increments",
                                       "imperfection",
                                       "large_displacement",
                                       NULL};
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
        FS_TRY(fs_read_thermal(from, group, &entry->description));
        FS_TRY(read_own_supports(from, root, group, entry));
        support_total += entry->has_own_supports ? entry->description.support_count : 0;
        if (support_total > MOST_SUPPORTS_IN_CASES)
            return FS_REJECT_SETTING(from, group,
                                     "the load cases with supports of their own have more than %d "
                                     "supports in all\nSplit them over several case files.",
                                     MOST_SUPPORTS_IN_CASES);
    }
    return FS_OK;
}
