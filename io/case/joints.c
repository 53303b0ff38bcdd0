#include "io/case/joints.h"

#include "io/case/places.h"
#include "solver/constraints/ties.h"

static const char SIDES_EXAMPLE[] =
    "Write between = (\"lid\", \"rim\"), or on = { z = 10; } for both sides at once.";

// `has_name` tells whether the user gave the name, or its group.
static fs_status read_sides(const fs_settings *from, fs_setting *group, const char *name,
                            fs_entry *entry, fs_region *other_side, bool *has_name)
{
    FS_TRY(fs_read_entry(from, group, name, entry));
    const fs_region *on = &entry->region;
    *has_name = fs_member(group, "name") ||
                (on->place_count == 1 && on->places->group && !strcmp(on->places->group, name));
    fs_setting *between = fs_member(group, "between");
    if (!between)
        return FS_OK;
    if (fs_item_count(between) != 2)
        return FS_REJECT_SETTING(
            from, between,
            "`between` needs two selections, not %d\nWrite (\"lid\", \"rim\"); "
            "a side of several places is a list of its own.",
            fs_item_count(between));
    FS_TRY(fs_read_region(from, fs_item(between, 0), &entry->region));
    return fs_read_region(from, fs_item(between, 1), other_side);
}

static fs_status read_tie(const fs_settings *from, fs_setting *group, const char *name,
                          fs_tie_entry *tie)
{
    if (!fs_member(group, "between") == !fs_member(group, "on"))
        return FS_REJECT_SETTING(from, group,
                                 "tie \"%s\" needs exactly one of `between` and `on`\n%s", name,
                                 SIDES_EXAMPLE);
    FS_TRY(read_sides(from, group, name, &tie->entry, &tie->other_side, &tie->has_name));
    FS_TRY(fs_read_positive(from, fs_member(group, "within"), &tie->within));
    return fs_read_positive(from, fs_member(group, "conductance"), &tie->conductance);
}

fs_status fs_read_friction(const fs_settings *from, fs_setting *group, double *friction)
{
    fs_setting *setting = fs_member(group, "friction");
    FS_TRY(fs_read_number(from, setting, friction));
    if (*friction < 0)
        return FS_REJECT_SETTING(from, setting,
                                 "`friction` is negative\nGive Coulomb's coefficient, such as 0.15 "
                                 "for steel on steel, or 0 for none.");
    return FS_OK;
}

static fs_status read_contact(const fs_settings *from, fs_setting *group, const char *name,
                              fs_contact_entry *contact)
{
    if (fs_member(group, "between") && fs_member(group, "on"))
        return FS_REJECT_SETTING(from, group, "contact \"%s\" has both `between` and `on`\n%s",
                                 name, SIDES_EXAMPLE);
    FS_TRY(
        read_sides(from, group, name, &contact->entry, &contact->other_side, &contact->has_name));
    FS_TRY(fs_read_friction(from, group, &contact->law.friction));
    contact->gives_way = true;
    contact->has_interference = fs_member(group, "interference") != NULL;
    FS_TRY(fs_read_number(from, fs_member(group, "interference"), &contact->interference));
    return fs_read_positive(from, fs_member(group, "conductance"), &contact->conductance);
}

fs_status fs_read_joints(const fs_settings *from, fs_setting *root, fs_description *description)
{
    static const char *const tie_keys[] = {"between", "on", "within", "conductance", "name", NULL};
    static const char *const contact_keys[] = {"between",     "on",   "friction", "interference",
                                               "conductance", "name", NULL};
    fs_entry_list ties, contacts;
    FS_TRY(fs_open_list(from, fs_member(root, "ties"), "tie", tie_keys, &ties));
    FS_TRY(fs_open_list(from, fs_member(root, "contacts"), "contact", contact_keys, &contacts));
    description->tie_count = ties.count;
    description->contact_count = contacts.count;
    description->ties = FS_NEW(from->pool, fs_tie_entry, ties.count);
    description->contacts = FS_NEW(from->pool, fs_contact_entry, contacts.count);
    FS_CHECK_MEMORY(from->pool, from->error);
    for (int i = 0; i < ties.count; i++)
        FS_TRY(read_tie(from, fs_item(ties.setting, i), ties.names[i], &description->ties[i]));
    for (int i = 0; i < contacts.count; i++)
        FS_TRY(read_contact(from, fs_item(contacts.setting, i), contacts.names[i],
                            &description->contacts[i]));
    return FS_OK;
}

fs_status fs_bond_loose_solids(fs_case *input, const fs_mesh *mesh, fs_error *error)
{
    if (input->cad.bonding != FS_SOLIDS_BONDED || !fs_has_loose_solids(mesh))
        return FS_OK;
    fs_description *description = &input->description;
    fs_tie_entry *ties = FS_NEW(&input->pool, fs_tie_entry, description->tie_count + 1);
    FS_CHECK_MEMORY(&input->pool, error);
    for (int i = 0; i < description->tie_count; i++)
        ties[i] = description->ties[i];
    ties[description->tie_count++] = (fs_tie_entry){
        {input->mesh_named_at, "bonded"}, .within = input->cad.bond_within, .is_bond = true};
    description->ties = ties;
    for (int i = 0; i < input->study.case_count; i++) {
        input->study.cases[i].description.ties = ties;
        input->study.cases[i].description.tie_count = description->tie_count;
    }
    return FS_OK;
}
