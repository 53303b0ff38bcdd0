// The entries of `supports` and of `couplings`.
#include "io/case/entries.h"

#include "io/case/joints.h"

#include <ctype.h>
#include <string.h>

enum { KIND_COUNT = FS_SUPPORT_COMPRESSION + 1, MOST_COUPLINGS = 1000 };

static const char *const KINDS[KIND_COUNT] = {"fixed",  "sliding",    "symmetry",   "cylindrical",
                                              "spring", "foundation", "compression"};

// Beside `on`, `kind` and `name`.
static const char *const KEYS_OF_KINDS[KIND_COUNT][5] = {
    {"fix", "move", "fix_rotation", "turn"},
    {"move"},
    {NULL},
    {"fix", "move", "axis", "at"},
    {"stiffness", "rotational_stiffness"},
    {"normal_stiffness", "tangential_stiffness"},
    {"friction"}};

static const char *const AXES[] = {"x", "y", "z"};
static const char *const CYLINDRICAL_AXES[] = {"radial", "tangential", "axial"};

static bool takes_key(int kind, const char *key)
{
    bool found = false;
    for (const char *const *known = KEYS_OF_KINDS[kind]; *known; known++)
        found |= strcmp(*known, key) == 0;
    return found;
}

static fs_status check_keys_of_kind(const fs_settings *from, fs_setting *group, int kind)
{
    for (int other = 0; other < KIND_COUNT; other++)
        for (const char *const *key = KEYS_OF_KINDS[other]; *key; key++)
            if (fs_member(group, *key) && !takes_key(kind, *key))
                return FS_REJECT_SETTING(from, fs_member(group, *key),
                                         "a support of kind \"%s\" takes no `%s`\n"
                                         "Remove it, or write kind = \"%s\";",
                                         KINDS[kind], *key, KINDS[other]);
    return FS_OK;
}

static fs_status read_axes(const fs_settings *from, fs_setting *fix, const char *letters,
                           bool fixed[3])
{
    FS_TRY(fs_read_text(from, fix, &letters));
    for (const char *at = letters; *at; at++) {
        const int axis = tolower((unsigned char)*at) - 'x';
        if (axis < 0 || axis > 2 || fixed[axis])
            return FS_REJECT_SETTING(from, fix,
                                     "\"%s\" is not a set of axes\nWrite each of x, y and z at "
                                     "most once, as in \"xz\". Without `fix`, all three are held. "
                                     "Other directions need a `kind`: sliding or cylindrical.",
                                     letters);
        fixed[axis] = true;
    }
    return FS_OK;
}

static fs_status read_motion(const fs_settings *from, fs_setting *motion, const char *name,
                             const char *const axes[3], const bool fixed[3], fs_vector3 *values)
{
    FS_TRY(fs_read_vector(from, motion, values));
    const bool turns = motion && strcmp(motion->name, "turn") == 0;
    for (int axis = 0; axis < 3; axis++)
        if (!fixed[axis] && fs_component(*values, axis) != 0)
            return FS_REJECT_SETTING(from, motion,
                                     "support \"%s\" has a %s %s, which it leaves free\n"
                                     "Add %s to its `%s`, or %s it by 0 there.",
                                     name, turns ? "`turn` about" : "`move` along", axes[axis],
                                     axes[axis], turns ? "fix_rotation" : "fix",
                                     turns ? "turn" : "move");
    return FS_OK;
}

static fs_status read_move(const fs_settings *from, fs_setting *group, const char *const axes[3],
                           const bool fixed[3], fs_support_entry *support)
{
    fs_vector3 move = {0};
    FS_TRY(read_motion(from, fs_member(group, "move"), support->entry.name, axes, fixed, &move));
    for (int axis = 0; axis < 3; axis++)
        if (fixed[axis]) {
            support->directions[support->count] = fs_axis(axis);
            support->values[support->count++] = fs_component(move, axis);
        }
    return FS_OK;
}

// With neither `fix` nor `fix_rotation`, everything is fixed.
static fs_status read_fixed(const fs_settings *from, fs_setting *group, fs_support_entry *support)
{
    fs_setting *fix = fs_member(group, "fix"), *fix_rotation = fs_member(group, "fix_rotation"),
               *turn = fs_member(group, "turn");
    const char *otherwise = fix || fix_rotation ? "" : "xyz";
    bool fixed[3] = {false};
    support->names_rotation = fix_rotation || turn;
    FS_TRY(read_axes(from, fix, otherwise, fixed));
    FS_TRY(read_axes(from, fix_rotation, otherwise, support->fixes_rotation));
    FS_TRY(read_move(from, group, AXES, fixed, support));
    return read_motion(from, turn, support->entry.name, AXES, support->fixes_rotation,
                       &support->turn);
}

static fs_status read_cylindrical(const fs_settings *from, fs_setting *group,
                                  fs_support_entry *support)
{
    static const char example[] = "(\"radial\", \"axial\")";
    FS_TRY(fs_require_key(from, group, "fix", example));
    fs_setting *fix = fs_member(group, "fix");
    if (fs_item_count(fix) == 0)
        return FS_REJECT_SETTING(from, fix, "`fix` is empty\nList directions, as in %s.", example);
    bool fixed[3] = {false};
    for (int i = 0, axis = 0; i < fs_item_count(fix); i++) {
        FS_TRY(fs_read_choice(from, fs_item(fix, i), "direction", CYLINDRICAL_AXES, 3, &axis));
        fixed[axis] = true;
    }
    if (fs_member(group, "axis") || fs_member(group, "at")) {
        FS_TRY(fs_read_unit_vector(from, group, "axis", &support->axis));
        FS_TRY(fs_require_key(from, group, "at", "(0, 0, 0)"));
        FS_TRY(fs_read_vector(from, fs_member(group, "at"), &support->on_axis));
    }
    return read_move(from, group, CYLINDRICAL_AXES, fixed, support);
}

// One number stands for all three directions, and is all that a foundation takes.
static fs_status read_stiffness(const fs_settings *from, fs_setting *setting, bool per_axis,
                                fs_vector3 *stiffness)
{
    if (per_axis && fs_item_count(setting) != 1) {
        FS_TRY(fs_read_vector(from, setting, stiffness));
    } else {
        FS_TRY(fs_read_number(from, setting, &stiffness->x));
        stiffness->y = stiffness->z = stiffness->x;
    }
    if (stiffness->x < 0 || stiffness->y < 0 || stiffness->z < 0)
        return FS_REJECT_SETTING(from, setting, "`%s` is negative\nGive 0 or more.", setting->name);
    return FS_OK;
}

static fs_status read_elastic(const fs_settings *from, fs_setting *group, fs_support_entry *support)
{
    const bool is_spring = support->kind == FS_SUPPORT_SPRING;
    const char *const *keys = KEYS_OF_KINDS[support->kind];
    fs_vector3 given[2] = {{0}};
    for (int k = 0; k < 2; k++)
        FS_TRY(read_stiffness(from, fs_member(group, keys[k]), is_spring, &given[k]));
    if (fs_length(given[0]) == 0 && fs_length(given[1]) == 0)
        return FS_REJECT_SETTING(from, group,
                                 "support \"%s\" has no stiffness\nGive `%s` or `%s` above 0.",
                                 support->entry.name, keys[0], keys[1]);
    if (is_spring) {
        support->stiffness = given[0];
        support->rotational_stiffness = given[1];
        support->names_rotation = fs_length(given[1]) > 0;
    } else {
        support->normal_stiffness = given[0].x;
        support->tangential_stiffness = given[1].x;
    }
    return FS_OK;
}

static fs_status read_support(const fs_settings *from, fs_setting *group, const char *name,
                              fs_support_entry *support)
{
    int kind = FS_SUPPORT_FIXED;
    FS_TRY(fs_require_key(from, group, "on", "{ x = 0; }"));
    FS_TRY(fs_read_entry(from, group, name, &support->entry));
    FS_TRY(fs_read_choice(from, fs_member(group, "kind"), "kind", KINDS, KIND_COUNT, &kind));
    FS_TRY(check_keys_of_kind(from, group, kind));
    support->kind = (fs_support_kind)kind;
    if (kind == FS_SUPPORT_FIXED)
        return read_fixed(from, group, support);
    if (kind == FS_SUPPORT_CYLINDRICAL)
        return read_cylindrical(from, group, support);
    if (kind == FS_SUPPORT_SPRING || kind == FS_SUPPORT_FOUNDATION)
        return read_elastic(from, group, support);
    if (kind == FS_SUPPORT_COMPRESSION)
        return fs_read_friction(from, group, &support->friction);
    support->count = 1;
    return fs_read_number(from, fs_member(group, "move"), &support->values[0]);
}

fs_status fs_read_supports(const fs_settings *from, fs_setting *group, fs_description *description)
{
    // clang-format off
    static const char *const keys[] = {
        "on", "kind", "fix", "move", "fix_rotation", "turn", "axis", "at", "stiffness",
        "rotational_stiffness", "normal_stiffness", "tangential_stiffness", "friction", "name", NULL};
    // clang-format on
    fs_entry_list list;
    FS_TRY(fs_open_list(from, fs_member(group, "supports"), "support", keys, &list));
    description->support_count = list.count;
    description->supports = FS_NEW(from->pool, fs_support_entry, list.count);
    FS_CHECK_MEMORY(from->pool, from->error);
    for (int i = 0; i < list.count; i++)
        FS_TRY(
            read_support(from, fs_item(list.setting, i), list.names[i], &description->supports[i]));
    return FS_OK;
}

static fs_status read_coupling(const fs_settings *from, fs_setting *group, const char *name,
                               fs_coupling_entry *coupling)
{
    static const char *const kinds[] = {"rigid", "distributing"};
    int kind = 0;
    FS_TRY(fs_require_key(from, group, "name", "\"hub\""));
    FS_TRY(fs_require_key(from, group, "on", "{ x = 100; }"));
    FS_TRY(fs_require_key(from, group, "kind", "\"distributing\""));
    FS_TRY(fs_read_entry(from, group, name, &coupling->entry));
    FS_TRY(fs_read_choice(from, fs_member(group, "kind"), "kind", kinds, 2, &kind));
    coupling->is_rigid = kind == 0;
    coupling->makes_point = true;
    coupling->centre.components = FS_ALL_COMPONENTS;
    coupling->has_position = fs_member(group, "at") != NULL;
    return fs_read_vector(from, fs_member(group, "at"), &coupling->position);
}

fs_status fs_read_couplings(const fs_settings *from, fs_setting *root, fs_description *description)
{
    static const char *const keys[] = {"name", "on", "kind", "at", NULL};
    fs_entry_list list;
    FS_TRY(fs_open_list(from, fs_member(root, "couplings"), "coupling", keys, &list));
    if (list.count > MOST_COUPLINGS)
        return FS_REJECT_SETTING(from, list.setting, "`couplings` has %d entries\nGive at most %d.",
                                 list.count, MOST_COUPLINGS);
    description->coupling_count = list.count;
    description->couplings = FS_NEW(from->pool, fs_coupling_entry, list.count);
    FS_CHECK_MEMORY(from->pool, from->error);
    for (int i = 0; i < list.count; i++)
        FS_TRY(read_coupling(from, fs_item(list.setting, i), list.names[i],
                             &description->couplings[i]));
    return FS_OK;
}
