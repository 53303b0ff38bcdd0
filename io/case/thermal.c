#include "io/case/thermal.h"

#include "io/case/loads.h"
#include "io/case/study.h"

#include <string.h>

// The first keys make an entry of each kind.
static const char *const KEYS[] = {"temperature", "flux", "film", "source",
                                   "ambient",     "on",   "name", NULL};
static const fs_thermal_kind KINDS[] = {FS_THERMAL_TEMPERATURE, FS_THERMAL_FLUX, FS_THERMAL_FILM,
                                        FS_THERMAL_SOURCE};
enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS };

static fs_status read_thermal_entry(const fs_settings *from, fs_setting *group, const char *name,
                                    fs_thermal_entry *thermal)
{
    fs_setting *value = NULL, *ambient = fs_member(group, "ambient");
    int count = 0;
    for (int k = 0; k < KIND_COUNT; k++)
        if (fs_member(group, KEYS[k])) {
            value = fs_member(group, KEYS[k]);
            thermal->kind = KINDS[k];
            count++;
        }
    if (count != 1)
        return FS_REJECT_SETTING(
            from, group,
            "thermal entry \"%s\" needs exactly one kind\nGive an entry of its own to each of "
            "`temperature`, `flux`, `film`, `source`.",
            name);
    if (thermal->kind != FS_THERMAL_SOURCE)
        FS_TRY(fs_require_key(from, group, "on", "{ x = 100; }"));
    if (thermal->kind == FS_THERMAL_FILM) {
        FS_TRY(fs_require_key(from, group, "ambient", "20"));
        FS_TRY(fs_read_formula(from, ambient, &thermal->ambient));
    } else if (ambient) {
        return FS_REJECT_SETTING(from, ambient, "`ambient` has no meaning beside `%s`\nRemove it.",
                                 value->name);
    }
    FS_TRY(fs_read_entry(from, group, name, &thermal->entry));
    return fs_read_formula(from, value, &thermal->value);
}

static const fs_entry *find_entry(const fs_thermal_entry entries[], int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(entries[i].entry.name, name) == 0)
            return &entries[i].entry;
    return NULL;
}

// If a load case's entry has a derived name that is taken, that gains its number among all.
static fs_status make_name_distinct(const fs_settings *from, fs_setting *group,
                                    fs_thermal_entry entries[], int index)
{
    fs_entry *entry = &entries[index].entry;
    for (const fs_entry *other; (other = find_entry(entries, index, entry->name));) {
        if (fs_member(group, "name"))
            return FS_REJECT_SETTING(
                from, fs_member(group, "name"),
                "\"%s\" already names another thermal entry (%s:%ld)\nGive each a name of its own.",
                entry->name, other->where.file, other->where.line);
        entry->name = fs_format(from->pool, "%s_%d", entry->name, index + 1);
        FS_CHECK_MEMORY(from->pool, from->error);
    }
    return FS_OK;
}

fs_status fs_read_thermal(const fs_settings *from, fs_setting *group, fs_description *description)
{
    enum { MOST_ENTRIES = 1000 };
    fs_entry_list list;
    FS_TRY(fs_open_short_list(from, fs_member(group, "thermal"), "thermal_entry", KEYS,
                              MOST_ENTRIES, &list));
    if (list.count == 0)
        return FS_OK;
    const int common_count = description->thermal_count;
    fs_thermal_entry *entries = FS_NEW(from->pool, fs_thermal_entry, common_count + list.count);
    FS_CHECK_MEMORY(from->pool, from->error);
    for (int i = 0; i < common_count; i++)
        entries[i] = description->thermal[i];
    for (int i = 0; i < list.count; i++) {
        fs_setting *item = fs_item(list.setting, i);
        FS_TRY(read_thermal_entry(from, item, list.names[i], &entries[common_count + i]));
        FS_TRY(make_name_distinct(from, item, entries, common_count + i));
    }
    description->thermal = entries;
    description->thermal_count += list.count;
    return FS_OK;
}

static fs_status reject_unused(const fs_settings *from, fs_setting *thermal)
{
    return FS_REJECT_SETTING(
        from, thermal,
        "nothing uses `thermal`\nSolve it with analysis = \"heat\", or apply its "
        "temperatures with the load { temperature = \"thermal\"; }.");
}

fs_status fs_check_thermal_use(const fs_settings *from, fs_setting *root,
                               const fs_study_description *study)
{
    static const char *const mechanical[] = {"envelopes", "sections", "fields", "cylindrical"};
    for (size_t i = 0; i < sizeof mechanical / sizeof *mechanical; i++)
        if (fs_item_count(fs_member(root, mechanical[i])) > 0 && fs_study_is_thermal(study))
            return FS_REJECT_SETTING(from, fs_member(root, mechanical[i]),
                                     "a heat analysis has no results for `%s`\nRemove the key.",
                                     mechanical[i]);
    bool is_used = false;
    for (int i = 0; i < study->case_count; i++) {
        const fs_load_case_entry *entry = &study->cases[i];
        fs_setting *group = study->lists_cases ? fs_item(fs_member(root, "load_cases"), i) : root,
                   *own = fs_member(group, "thermal");
        const bool has_heat = fs_case_has_heat(entry);
        if (has_heat && entry->description.thermal_count == 0)
            return FS_REJECT(from->error, entry->where,
                             "there is no heat problem to solve\nSet one up like this: "
                             "thermal = ( { on = { x = 0; }; temperature = 100; } );");
        if (!has_heat && fs_item_count(own) > 0)
            return reject_unused(from, own);
        is_used |= has_heat;
    }
    fs_setting *common = fs_member(root, "thermal");
    return is_used || fs_item_count(common) == 0 ? FS_OK : reject_unused(from, common);
}
