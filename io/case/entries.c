#include "io/case/entries.h"

#include "io/case/loads.h"
#include "io/case/material_law.h"
#include "io/case/material_tables.h"
#include "io/case/places.h"
#include "io/case/thermal.h"

#include <string.h>

static const double ROOM_TEMPERATURE = 20;

static int find_name(const fs_entry_list *list, int end, const char *name)
{
    for (int i = 0; i < end; i++)
        if (list->names[i] && strcmp(list->names[i], name) == 0)
            return i;
    return -1;
}

static fs_status read_given_name(const fs_settings *from, fs_entry_list *list, int index)
{
    fs_setting *name = fs_member(fs_item(list->setting, index), "name");
    FS_TRY(fs_read_text(from, name, &list->names[index]));
    const int other = name ? find_name(list, index, list->names[index]) : -1;
    if (other < 0)
        return FS_OK;
    const fs_location first = fs_setting_location(from, fs_item(list->setting, other));
    return FS_REJECT_SETTING(from, name,
                             "\"%s\" already names another of the %s (%s:%ld)\n"
                             "Give each a name of its own.",
                             list->names[index], list->setting->name, first.file, first.line);
}

// An entry without a name goes by its group, or else by its role. Its number in the list is added
// to a role, and to a name that is taken.
static fs_status derive_name(const fs_settings *from, fs_entry_list *list, int index,
                             const char *role)
{
    fs_setting *on = fs_member(fs_item(list->setting, index), "on");
    const char *name = role;
    if (fs_item_count(on) == 1 && fs_item(on, 0)->type == CONFIG_TYPE_STRING)
        FS_TRY(fs_read_text(from, fs_item(on, 0), &name));
    while (name == role || find_name(list, list->count, name) >= 0) {
        name = fs_format(from->pool, "%s_%d", name, index + 1);
        FS_CHECK_MEMORY(from->pool, from->error);
    }
    list->names[index] = name;
    return FS_OK;
}

fs_status fs_open_list(const fs_settings *from, fs_setting *setting, const char *role,
                       const char *const keys[], fs_entry_list *list)
{
    *list = (fs_entry_list){.setting = setting, .count = fs_item_count(setting)};
    if (list->count > FS_MAX_ENTRIES)
        return FS_REJECT_SETTING(from, setting, "`%s` has %d entries\nGive at most %d.",
                                 setting->name, list->count, FS_MAX_ENTRIES);
    list->names = FS_NEW(from->pool, const char *, list->count);
    FS_CHECK_MEMORY(from->pool, from->error);
    char owner[32];
    snprintf(owner, sizeof owner, "a%s %s", strchr("aeio", *role) ? "n" : "", role);
    for (char *gap = strchr(owner, '_'); gap; gap = strchr(gap, '_'))
        *gap = ' ';
    for (int i = 0; i < list->count; i++) {
        FS_TRY(fs_check_keys(from, fs_item(setting, i), owner, keys));
        FS_TRY(read_given_name(from, list, i));
    }
    for (int i = 0; i < list->count; i++)
        if (!list->names[i])
            FS_TRY(derive_name(from, list, i, role));
    return FS_OK;
}

fs_status fs_read_entry(const fs_settings *from, fs_setting *group, const char *name,
                        fs_entry *entry)
{
    entry->where = fs_setting_location(from, group);
    entry->name = name;
    return fs_read_region(from, fs_member(group, "on"), &entry->region);
}

static fs_status read_material(const fs_settings *from, fs_setting *group, const char *name,
                               bool only_conducts, fs_material_entry *material)
{
    FS_TRY(fs_read_material_law(from, group, only_conducts, material));
    FS_TRY(fs_read_entry(from, group, name, &material->entry));
    fs_setting *strength = fs_member(group, "yield_strength");
    if (fs_is_table(strength))
        return FS_REJECT_SETTING(from, strength,
                                 "`yield_strength` cannot depend on temperature\nGive its value at "
                                 "the hottest place, or give `plastic` for each temperature.");
    FS_TRY(fs_read_positive(from, strength, &material->yield_strength));
    material->has_density = fs_member(group, "density") != NULL;
    return fs_read_number(from, fs_member(group, "density"), &material->density);
}

static fs_status read_probe(const fs_settings *from, fs_setting *group, const char *name,
                            fs_probe_entry *probe)
{
    FS_TRY(fs_require_key(from, group, "at", "(100, 0, 0)"));
    probe->where = fs_setting_location(from, group);
    probe->name = name;
    return fs_read_vector(from, fs_member(group, "at"), &probe->position);
}

fs_status fs_read_entries(const fs_settings *from, fs_setting *root, fs_description *description)
{
    static const char *const material_keys[] = {"young",
                                                "poisson",
                                                "density",
                                                "yield_strength",
                                                "expansion",
                                                "conductivity",
                                                "shear",
                                                "stiffness",
                                                "orientation",
                                                "plastic",
                                                "hardening",
                                                "neo_hooke",
                                                "mooney_rivlin",
                                                "yeoh",
                                                "ogden",
                                                "expansion_origin",
                                                "on",
                                                "name",
                                                NULL};
    static const char *const probe_keys[] = {"at", "name", NULL};
    fs_entry_list materials, probes;
    FS_TRY(fs_require_key(from, root, "materials", "( { young = 210e3; poisson = 0.3; } )"));
    FS_TRY(fs_open_list(from, fs_member(root, "materials"), "material", material_keys, &materials));
    FS_TRY(fs_open_list(from, fs_member(root, "probes"), "probe", probe_keys, &probes));
    if (materials.count == 0)
        return FS_REJECT_SETTING(from, materials.setting,
                                 "`materials` is empty\nGive at least one material.");

    description->material_count = materials.count;
    description->probe_count = probes.count;
    description->materials = FS_NEW(from->pool, fs_material_entry, materials.count);
    description->probes = FS_NEW(from->pool, fs_probe_entry, probes.count);
    FS_CHECK_MEMORY(from->pool, from->error);

    double at_rest = ROOM_TEMPERATURE;
    FS_TRY(fs_read_number(from, fs_member(root, "reference_temperature"), &at_rest));
    for (int i = 0; i < materials.count; i++) {
        description->materials[i].reference_temperature = at_rest;
        FS_TRY(read_material(from, fs_item(materials.setting, i), materials.names[i],
                             description->needs_no_stiffness, &description->materials[i]));
    }
    FS_TRY(fs_read_supports(from, root, description));
    FS_TRY(fs_read_loads(from, root, description));
    FS_TRY(fs_read_thermal(from, root, description));
    FS_TRY(fs_read_load_points(from, root, description));
    for (int i = 0; i < probes.count; i++)
        FS_TRY(
            read_probe(from, fs_item(probes.setting, i), probes.names[i], &description->probes[i]));
    return FS_OK;
}
