#include "io/case/loads.h"

#include "io/case/entries.h"

#include <string.h>

// The key that makes a load of each kind, and the other keys that it takes beside `name`.
static const struct {
    const char *key;
    fs_load_kind kind;
    bool needs_on;
    const char *companions[3];
} KINDS[] = {
    {"force", FS_LOAD_FORCE, true, {"on", "at", "moment"}},
    {"moment", FS_LOAD_FORCE, true, {"on", "at"}},
    {"pressure", FS_LOAD_PRESSURE, true, {"on"}},
    {"traction", FS_LOAD_TRACTION, true, {"on"}},
    {"bearing", FS_LOAD_BEARING, true, {"on"}},
    {"gravity", FS_LOAD_GRAVITY, false, {"on"}},
    {"acceleration", FS_LOAD_ACCELERATION, false, {"on"}},
    {"spin", FS_LOAD_SPIN, false, {"on", "at", "axis"}},
    {"temperature", FS_LOAD_TEMPERATURE, false, {"on", "reference_temperature"}},
    {"temperature_change", FS_LOAD_TEMPERATURE_CHANGE, false, {"on"}},
    {"pretension", FS_LOAD_PRETENSION, false, {"bolt"}},
};
enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS };

static bool takes_key(int kind, const char *key)
{
    bool found = strcmp(key, "name") == 0 || strcmp(key, KINDS[kind].key) == 0;
    for (int i = 0; i < 3 && KINDS[kind].companions[i]; i++)
        found |= strcmp(key, KINDS[kind].companions[i]) == 0;
    return found;
}

static fs_status find_kind(const fs_settings *from, fs_setting *group, const char *name, int *kind)
{
    int count = 0;
    for (int k = 0; k < KIND_COUNT; k++)
        if (fs_member(group, KINDS[k].key) && !(count > 0 && takes_key(*kind, KINDS[k].key))) {
            *kind = k;
            count++;
        }
    if (count != 1) {
        fs_error_at_token(from->error, fs_setting_token(from, group),
                          "load \"%s\" needs exactly one kind\nGive an entry of its own to each of",
                          name);
        for (int k = 0; k < KIND_COUNT; k++)
            fs_error_append(from->error, " `%s`%c", KINDS[k].key, k + 1 < KIND_COUNT ? ',' : '.');
        return FS_BAD_INPUT;
    }
    for (int i = 0; i < config_setting_length(group); i++) {
        fs_setting *member = config_setting_get_elem(group, (unsigned)i);
        if (!takes_key(*kind, member->name))
            return FS_REJECT_SETTING(from, member, "`%s` has no meaning beside `%s`\nRemove it.",
                                     member->name, KINDS[*kind].key);
    }
    return FS_OK;
}

// Points into the string if it stands in the file as it was read, and else at its start.
static fs_status reject_formula(const fs_settings *from, fs_setting *setting, const char *text,
                                fs_formula_fault fault)
{
    fs_token token = *fs_setting_token(from, setting);
    const fs_token *string = fs_setting_token(from, setting) + (setting->name ? 2 : 0);
    if (string->kind == FS_TOKEN_STRING) {
        token = *string;
        if (token.length > fault.offset + 1 &&
            memcmp(token.text + 1, text, (size_t)fault.offset) == 0)
            token.text += 1 + fault.offset;
    }
    int column = 1;
    for (const char *at = token.text; at > token.file->bytes && at[-1] != '\n' && at[-1] != '\r';
         at--)
        column += ((unsigned char)at[-1] & 0xC0) != 0x80;
    return FS_REJECT_TOKEN(from->error, &token,
                           "the formula is wrong at column %d: %s\nWrite it with x, y, z, pi, "
                           "+ - * / ^ and functions, such as \"9.81e-6 * max(0, 500 - z)\".",
                           column, fault.what);
}

fs_status fs_read_formula(const fs_settings *from, fs_setting *setting, fs_formula *formula)
{
    formula->where = fs_setting_location(from, setting);
    if (setting->type != CONFIG_TYPE_STRING)
        return fs_read_number(from, setting, &formula->value);
    FS_TRY(fs_read_text(from, setting, &formula->text));
    const fs_formula_fault fault = fs_check_formula(formula->text);
    return fault.offset < 0 ? FS_OK : reject_formula(from, setting, formula->text, fault);
}

static fs_status read_traction(const fs_settings *from, fs_setting *setting, fs_formula values[3])
{
    if (fs_item_count(setting) != 3)
        return fs_read_vector(from, setting, &(fs_vector3){0}); // which says what is wrong
    for (int i = 0; i < 3; i++)
        FS_TRY(fs_read_formula(from, fs_item(setting, i), &values[i]));
    return FS_OK;
}

static fs_status read_axis(const fs_settings *from, fs_setting *group, fs_vector3 *axis)
{
    FS_TRY(fs_require_key(from, group, "axis", "(0, 0, 1)"));
    FS_TRY(fs_read_vector(from, fs_member(group, "axis"), axis));
    if (!isnormal(fs_dot(*axis, *axis)))
        return FS_REJECT_SETTING(from, fs_member(group, "axis"),
                                 "`axis` has no direction\nGive one such as (0, 0, 1).");
    *axis = fs_scale(1 / fs_length(*axis), *axis);
    return FS_OK;
}

static fs_status read_spin(const fs_settings *from, fs_setting *group, fs_load_entry *load)
{
    double speed = 0;
    FS_TRY(fs_read_number(from, fs_member(group, "spin"), &speed));
    FS_TRY(read_axis(from, group, &load->vector));
    load->vector = fs_scale(speed, load->vector);
    return FS_OK;
}

// The nearest reference_temperature counts: the load's, its load case's, or the whole case's.
static fs_status read_temperature(const fs_settings *from, fs_setting *group, fs_load_entry *load)
{
    fs_setting *value = fs_member(group, "temperature"), *reference = NULL;
    load->takes_solved_field = value->type == CONFIG_TYPE_STRING &&
                               strcmp(config_setting_get_string(value), "thermal") == 0;
    for (fs_setting *owner = group; owner && !reference; owner = owner->parent)
        reference = fs_member(owner, "reference_temperature");
    if (!reference)
        return FS_REJECT_SETTING(
            from, value,
            "`temperature` needs the temperature at which the part is free of "
            "stress\nAdd it to the case, like this: reference_temperature = 20; "
            "or give a `temperature_change`.");
    FS_TRY(fs_read_number(from, reference, &load->reference_temperature));
    return load->takes_solved_field ? FS_OK : fs_read_formula(from, value, &load->values[0]);
}

// A material whose constants change has one temperature at rest, for all load cases.
static fs_status check_temperature_at_rest(const fs_settings *from, fs_setting *group,
                                           fs_setting *loads, const fs_description *description)
{
    const fs_material_entry *material = NULL;
    for (int i = description->material_count - 1; i >= 0; i--)
        if (fs_depends_on_temperature(description->materials[i].law))
            material = &description->materials[i];
    fs_setting *own = fs_member(group, "reference_temperature"), *root = group;
    while (root->parent)
        root = root->parent;
    if (material && own && config_setting_get_float(own) != material->reference_temperature)
        return FS_REJECT_SETTING(from, own,
                                 "material \"%s\" depends on temperature, so all load cases share "
                                 "one `reference_temperature`\nMove it to the top of the case "
                                 "file, or into the load that gives the `temperature`.",
                                 material->entry.name);
    for (int i = 0; material && !own && i < description->load_count; i++)
        if (description->loads[i].kind == FS_LOAD_TEMPERATURE_CHANGE &&
            !fs_member(root, "reference_temperature"))
            return FS_REJECT_SETTING(from, fs_member(fs_item(loads, i), "temperature_change"),
                                     "material \"%s\" depends on temperature, so this change needs "
                                     "one to start from\nAdd it to the top of the case file, like "
                                     "this: reference_temperature = 20;",
                                     material->entry.name);
    return FS_OK;
}

static fs_status read_values(const fs_settings *from, fs_setting *group, fs_setting *value,
                             fs_load_entry *load)
{
    switch (load->kind) {
    case FS_LOAD_FORCE:
        FS_TRY(fs_read_vector(from, fs_member(group, "force"), &load->vector));
        return fs_read_vector(from, fs_member(group, "moment"), &load->moment);
    case FS_LOAD_PRESSURE:
    case FS_LOAD_TEMPERATURE_CHANGE:
        return fs_read_formula(from, value, &load->values[0]);
    case FS_LOAD_TRACTION:
        return read_traction(from, value, load->values);
    case FS_LOAD_SPIN:
        return read_spin(from, group, load);
    case FS_LOAD_TEMPERATURE:
        return read_temperature(from, group, load);
    case FS_LOAD_PRETENSION:
        FS_TRY(fs_require_key(from, group, "bolt", "\"left\""));
        FS_TRY(fs_read_text(from, fs_member(group, "bolt"), &load->bolt));
        return fs_read_number(from, value, &load->pretension);
    default:
        return fs_read_vector(from, value, &load->vector);
    }
}

static fs_status read_load(const fs_settings *from, fs_setting *group, const char *name,
                           fs_load_entry *load)
{
    int kind = 0;
    FS_TRY(find_kind(from, group, name, &kind));
    if (KINDS[kind].needs_on)
        FS_TRY(fs_require_key(from, group, "on", "{ x = 100; }"));
    load->kind = KINDS[kind].kind;
    load->has_point = fs_member(group, "at") != NULL;
    FS_TRY(fs_read_entry(from, group, name, &load->entry));
    FS_TRY(fs_read_vector(from, fs_member(group, "at"), &load->point));
    return read_values(from, group, fs_member(group, KINDS[kind].key), load);
}

fs_status fs_read_loads(const fs_settings *from, fs_setting *group, fs_description *description)
{
    static const char *const others[] = {"at",   "axis", "bolt", "reference_temperature",
                                         "name", NULL};
    const char *keys[1 + KIND_COUNT + sizeof others / sizeof *others] = {"on"};
    for (int k = 0; k < KIND_COUNT; k++)
        keys[1 + k] = KINDS[k].key;
    memcpy(keys + 1 + KIND_COUNT, others, sizeof others);

    fs_entry_list list;
    FS_TRY(fs_read_number(from, fs_member(group, "reference_temperature"), &(double){0}));
    FS_TRY(fs_open_list(from, fs_member(group, "loads"), "load", keys, &list));
    description->load_count = list.count;
    description->loads = FS_NEW(from->pool, fs_load_entry, list.count);
    FS_CHECK_MEMORY(from->pool, from->error);
    for (int i = 0; i < list.count; i++)
        FS_TRY(read_load(from, fs_item(list.setting, i), list.names[i], &description->loads[i]));
    return check_temperature_at_rest(from, group, list.setting, description);
}

static fs_status read_masses(const fs_settings *from, fs_setting *root, fs_description *description)
{
    static const char *const keys[] = {"mass", "on", "at", "name", NULL};
    fs_entry_list list;
    FS_TRY(fs_open_list(from, fs_member(root, "masses"), "mass", keys, &list));
    description->mass_count = list.count;
    description->masses = FS_NEW(from->pool, fs_mass_entry, list.count);
    FS_CHECK_MEMORY(from->pool, from->error);
    for (int i = 0; i < list.count; i++) {
        fs_setting *group = fs_item(list.setting, i);
        fs_mass_entry *mass = &description->masses[i];
        FS_TRY(fs_require_key(from, group, "mass", "0.02"));
        FS_TRY(fs_require_key(from, group, "on", "{ x = 100; }"));
        FS_TRY(fs_read_entry(from, group, list.names[i], &mass->entry));
        FS_TRY(fs_read_positive(from, fs_member(group, "mass"), &mass->mass));
        FS_TRY(fs_read_vector(from, fs_member(group, "at"), &mass->point));
        mass->has_point = fs_member(group, "at") != NULL;
    }
    return FS_OK;
}

static fs_status read_bolts(const fs_settings *from, fs_setting *root, fs_description *description)
{
    static const char *const keys[] = {"on", "at", "axis", "name", NULL};
    fs_entry_list list;
    fs_setting *bolts = fs_member(root, "bolts");
    if (fs_item_count(bolts) > FS_MAX_BOLTS)
        return FS_REJECT_SETTING(from, bolts, "`bolts` has %d entries\nGive at most %d.",
                                 fs_item_count(bolts), FS_MAX_BOLTS);
    FS_TRY(fs_open_list(from, bolts, "bolt", keys, &list));
    description->bolt_count = list.count;
    description->bolts = FS_NEW(from->pool, fs_bolt_entry, list.count);
    FS_CHECK_MEMORY(from->pool, from->error);
    for (int i = 0; i < list.count; i++) {
        fs_setting *group = fs_item(list.setting, i);
        fs_bolt_entry *bolt = &description->bolts[i];
        FS_TRY(fs_require_key(from, group, "on", "\"bolt\""));
        FS_TRY(fs_require_key(from, group, "at", "(0, 0, 10)"));
        FS_TRY(fs_read_entry(from, group, list.names[i], &bolt->entry));
        FS_TRY(fs_read_vector(from, fs_member(group, "at"), &bolt->point));
        FS_TRY(read_axis(from, group, &bolt->axis));
    }
    return FS_OK;
}

fs_status fs_read_load_points(const fs_settings *from, fs_setting *root,
                              fs_description *description)
{
    fs_setting *relief = fs_member(root, "inertia_relief");
    FS_TRY(fs_read_flag(from, relief, &description->inertia_relief));
    if (relief)
        description->inertia_relief_at = fs_setting_location(from, relief);
    FS_TRY(read_masses(from, root, description));
    return read_bolts(from, root, description);
}
