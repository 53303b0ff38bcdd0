#include "io/case/requests.h"

#include "base/suggest.h"
#include "io/case/entries.h"
#include "io/case/places.h"
#include "solver/results/frame/frame.h"

#include <string.h>

enum { DEFAULT_PATH_POINTS = 21 };

static fs_status read_fields(const fs_settings *from, fs_setting *list,
                             fs_request_entries *requests)
{
    const char *fields[FS_MAX_FIELDS];
    const int count = fs_list_optional_fields(fields);
    for (int i = 0, field = 0; i < fs_item_count(list); i++) {
        FS_TRY(fs_read_choice(from, fs_item(list, i), "extra field", fields, count, &field));
        requests->optional_fields |= 1U << field;
    }
    return FS_OK;
}

static fs_status read_point(const fs_settings *from, fs_setting *group, const char *key,
                            fs_vector3 *point)
{
    FS_TRY(fs_require_key(from, group, key, "(100, 0, 0)"));
    return fs_read_vector(from, fs_member(group, key), point);
}

static fs_status read_cylinder(const fs_settings *from, fs_setting *group, fs_cylinder_axis *axis)
{
    static const char *const keys[] = {"axis", "at", NULL};
    if (!group)
        return FS_OK;
    FS_TRY(fs_check_keys(from, group, "an axis", keys));
    axis->is_given = true;
    FS_TRY(read_point(from, group, "at", &axis->point));
    return fs_read_unit_vector(from, group, "axis", &axis->direction);
}

static fs_status read_section(const fs_settings *from, fs_setting *group, const char *name,
                              fs_section_entry *section)
{
    *section = (fs_section_entry){.where = fs_setting_location(from, group), .name = name};
    FS_TRY(read_point(from, group, "at", &section->position));
    FS_TRY(fs_read_unit_vector(from, group, "normal", &section->normal));
    return fs_read_region(from, fs_member(group, "on"), &section->region);
}

static fs_status read_path(const fs_settings *from, fs_setting *group, const char *name,
                           fs_path_entry *path)
{
    enum { ALL, WALL };
    static const char *const bendings[] = {"all", "wall"};
    *path = (fs_path_entry){.where = fs_setting_location(from, group), .name = name};
    FS_TRY(read_point(from, group, "from", &path->from));
    FS_TRY(read_point(from, group, "to", &path->to));
    double count = DEFAULT_PATH_POINTS;
    FS_TRY(fs_read_number(from, fs_member(group, "points"), &count));
    if (count != floor(count) || count < 2 || count > FS_MAX_PATH_POINTS)
        return FS_REJECT_SETTING(from, fs_member(group, "points"),
                                 "path \"%s\" has points = %g\nGive a whole number from 2 to %d.",
                                 name, count, FS_MAX_PATH_POINTS);
    path->point_count = (int)count;
    int bending = ALL;
    FS_TRY(fs_read_choice(from, fs_member(group, "bending"), "kind of bending", bendings, 2,
                          &bending));
    path->bends_in_wall_only = bending == WALL;
    return FS_OK;
}

static fs_status open_short_list(const fs_settings *from, fs_setting *setting, const char *role,
                                 const char *const keys[], int most, fs_entry_list *list)
{
    if (fs_item_count(setting) > most)
        return FS_REJECT_SETTING(from, setting, "`%s` has %d entries\nGive at most %d.",
                                 setting->name, fs_item_count(setting), most);
    return fs_open_list(from, setting, role, keys, list);
}

fs_status fs_read_requests(const fs_settings *from, fs_setting *root, fs_request_entries *requests)
{
    static const char *const section_keys[] = {"at", "normal", "on", "name", NULL};
    static const char *const path_keys[] = {"from", "to", "points", "bending", "name", NULL};
    FS_TRY(read_fields(from, fs_member(root, "fields"), requests));
    FS_TRY(read_cylinder(from, fs_member(root, "cylindrical"), &requests->cylinder));
    fs_entry_list sections, paths;
    FS_TRY(open_short_list(from, fs_member(root, "sections"), "section", section_keys,
                           FS_MAX_SECTIONS, &sections));
    FS_TRY(
        open_short_list(from, fs_member(root, "paths"), "path", path_keys, FS_MAX_PATHS, &paths));
    requests->section_count = sections.count;
    requests->path_count = paths.count;
    requests->sections = FS_NEW(from->pool, fs_section_entry, sections.count);
    requests->paths = FS_NEW(from->pool, fs_path_entry, paths.count);
    FS_CHECK_MEMORY(from->pool, from->error);
    for (int i = 0; i < sections.count; i++)
        FS_TRY(read_section(from, fs_item(sections.setting, i), sections.names[i],
                            &requests->sections[i]));
    for (int i = 0; i < paths.count; i++)
        FS_TRY(read_path(from, fs_item(paths.setting, i), paths.names[i], &requests->paths[i]));
    return FS_OK;
}
