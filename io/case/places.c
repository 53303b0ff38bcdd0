#include "io/case/places.h"

static fs_status read_box(const fs_settings *from, fs_setting *box, fs_place *place)
{
    if (fs_item_count(box) != 2)
        return FS_REJECT_SETTING(from, box,
                                 "`box` needs two opposite corners\n"
                                 "Write it like this: box = ((0, 0, 0), (10, 10, 10));");
    place->in_box = true;
    FS_TRY(fs_read_vector(from, fs_item(box, 0), &place->box[0]));
    return fs_read_vector(from, fs_item(box, 1), &place->box[1]);
}

// The values of a shape, given by key in a group or in the keys' order in a list.
static fs_status find_parts(const fs_settings *from, fs_setting *shape, const char *const keys[],
                            int count, const char *example, fs_setting *parts[])
{
    const bool has_keys = config_setting_is_group(shape);
    if (has_keys)
        FS_TRY(fs_check_keys(from, shape, "a shape", keys));
    if (config_setting_length(shape) != count)
        return FS_REJECT_SETTING(from, shape, "`%s` needs %d values\nWrite it like this: %s = %s;",
                                 shape->name, count, shape->name, example);
    for (int i = 0; i < count; i++)
        parts[i] = has_keys ? fs_member(shape, keys[i]) : fs_item(shape, i);
    return FS_OK;
}

static fs_status read_sphere(const fs_settings *from, fs_setting *sphere, fs_place *place)
{
    const char *const keys[] = {fs_member(sphere, "center") ? "center" : "centre", "radius", NULL};
    fs_setting *parts[2];
    FS_TRY(find_parts(from, sphere, keys, 2, "{ centre = (0, 0, 0); radius = 5; }", parts));
    place->in_sphere = true;
    FS_TRY(fs_read_vector(from, parts[0], &place->sphere_centre));
    return fs_read_positive(from, parts[1], &place->sphere_radius);
}

static fs_status read_cylinder(const fs_settings *from, fs_setting *cylinder, fs_place *place)
{
    static const char *const keys[] = {"from", "to", "radius", NULL};
    fs_setting *parts[3];
    FS_TRY(find_parts(from, cylinder, keys, 3, "{ from = (0, 0, 0); to = (0, 0, 9); radius = 5; }",
                      parts));
    place->in_cylinder = true;
    FS_TRY(fs_read_vector(from, parts[0], &place->cylinder_ends[0]));
    FS_TRY(fs_read_vector(from, parts[1], &place->cylinder_ends[1]));
    if (fs_length(fs_subtract(place->cylinder_ends[0], place->cylinder_ends[1])) == 0)
        return FS_REJECT_SETTING(from, cylinder,
                                 "the cylinder has no length\nGive two different ends.");
    return fs_read_positive(from, parts[2], &place->cylinder_radius);
}

static fs_status read_material_number(const fs_settings *from, fs_setting *setting, fs_place *place)
{
    double number = 0;
    FS_TRY(fs_read_number(from, setting, &number));
    if (number != floor(number) || fabs(number) > INT32_MAX)
        return FS_REJECT_SETTING(from, setting,
                                 "%g is not a material number\n"
                                 "Give a whole number that `fesolve info` lists for the mesh.",
                                 number);
    place->has_material = true;
    place->material = (int32_t)number;
    return FS_OK;
}

static fs_status read_conditions(const fs_settings *from, fs_setting *group, fs_place *place)
{
    static const char *const keys[] = {"x",        "y",       "z",       "box",      "sphere",
                                       "cylinder", "near",    "face_at", "material", "group",
                                       "within",   "tangent", NULL};
    FS_TRY(fs_check_keys(from, group, "a place", keys));
    if (fs_member(group, "tangent") && !fs_member(group, "face_at"))
        return FS_REJECT_SETTING(from, fs_member(group, "tangent"),
                                 "`tangent` needs `face_at`\n"
                                 "Write it like this: { face_at = (5, 0, 5); tangent = true; }");
    FS_TRY(fs_read_flag(from, fs_member(group, "tangent"), &place->takes_tangent_faces));
    if (config_setting_length(group) == (fs_member(group, "within") ? 1 : 0))
        return FS_REJECT_SETTING(from, group,
                                 "this place has no condition\nGive one, such as { x = 0; }.");
    for (int axis = 0; axis < 3; axis++) {
        place->on_plane[axis] = fs_member(group, keys[axis]) != NULL;
        FS_TRY(fs_read_number(from, fs_member(group, keys[axis]), &place->plane[axis]));
    }
    if (fs_member(group, "box"))
        FS_TRY(read_box(from, fs_member(group, "box"), place));
    if (fs_member(group, "sphere"))
        FS_TRY(read_sphere(from, fs_member(group, "sphere"), place));
    if (fs_member(group, "cylinder"))
        FS_TRY(read_cylinder(from, fs_member(group, "cylinder"), place));
    if (fs_member(group, "material"))
        FS_TRY(read_material_number(from, fs_member(group, "material"), place));
    place->is_near = fs_member(group, "near") != NULL;
    place->on_face_at = fs_member(group, "face_at") != NULL;
    FS_TRY(fs_read_vector(from, fs_member(group, "near"), &place->near));
    FS_TRY(fs_read_vector(from, fs_member(group, "face_at"), &place->face_at));
    FS_TRY(fs_read_text(from, fs_member(group, "group"), &place->group));
    return fs_read_positive(from, fs_member(group, "within"), &place->within);
}

static fs_status read_place(const fs_settings *from, fs_setting *setting, fs_place *place)
{
    place->where = fs_setting_location(from, setting);
    if (config_setting_is_group(setting))
        return read_conditions(from, setting, place);
    if (setting->type == CONFIG_TYPE_STRING)
        return fs_read_text(from, setting, &place->group);
    return FS_REJECT_SETTING(from, setting,
                             "`on` needs a group's name or a place here\nWrite a group's name or "
                             "number in double quotes, or a point as { near = (x, y, z); }.");
}

fs_status fs_read_region(const fs_settings *from, fs_setting *on, fs_region *region)
{
    enum { MOST_PLACES = 10000 };
    region->place_count = fs_item_count(on);
    if (!on)
        return FS_OK;
    if (region->place_count == 0 || region->place_count > MOST_PLACES)
        return FS_REJECT_SETTING(from, on, "`on` lists %d places\nGive from 1 to %d.",
                                 region->place_count, MOST_PLACES);
    region->places = FS_NEW(from->pool, fs_place, region->place_count);
    FS_CHECK_MEMORY(from->pool, from->error);
    for (int i = 0; i < region->place_count; i++)
        FS_TRY(read_place(from, fs_item(on, i), &region->places[i]));
    return FS_OK;
}
