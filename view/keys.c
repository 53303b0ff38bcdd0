#include "view/keys.h"

#include "mesh/topology.h"

#include <string.h>

enum { SHADES = 8, GROUP_SHADES = 2 * SHADES };
#define PLAIN fs_rgb(0xc9ced6)

static const uint32_t PALETTES[][SHADES] = {
    [FS_KEY_BODY] = {0xc9ced6, 0xdccfb2, 0xb9d1bd, 0xd3bfd3, 0x9fa7b3, 0xe6e2c0, 0xb5cfd8,
                     0xcdb3a6},
    [FS_KEY_SUPPORT] = {0x2b72d6, 0x19b3c9, 0x6a5acd, 0x7fb8f5, 0x1b4585, 0x0f8a86, 0xa99cf0,
                        0x5fd9dd},
    [FS_KEY_LOAD] = {0xe03a2f, 0xf28c18, 0xd6409f, 0xe8c21c, 0x9c2222, 0xf59a8f, 0xa85f12,
                     0x8f2a70},
    [FS_KEY_JOINT] = {0x2ea043, 0x9acd32, 0x1d6b33, 0x7fdba0, 0x6b7d1e, 0x12b886, 0xc4e58a,
                      0x47705a},
    [FS_KEY_GROUP] = {0x2b72d6, 0xe03a2f, 0x2ea043, 0xf28c18, 0x8a55cf, 0x19b3c9, 0xd6409f,
                      0xe8c21c}};

fs_status fs_begin_keys(fs_scene *scene, const char *subject, fs_error *error)
{
    const fs_index count = scene->skin->mesh->element_count;
    scene->subject = subject;
    scene->element_keys = FS_NEW(&scene->pool, uint8_t, count);
    scene->face_keys = FS_NEW(&scene->pool, uint8_t[FS_MAX_SIDES], count);
    scene->glyphs = FS_NEW(&scene->pool, fs_glyph, FS_MOST_GLYPHS);
    FS_CHECK_MEMORY(&scene->pool, error);
    return FS_OK;
}

// Later ones are paler, then darker.
static fs_colour shade_of(fs_key_kind kind, int number)
{
    const int round = number / SHADES;
    return fs_mixed_colour(fs_rgb(PALETTES[kind][number % SHADES]), round == 1 ? FS_PAPER : FS_INK,
                           round > 0 ? 0.5 : 0);
}

uint8_t fs_key_named(fs_scene *scene, fs_key_kind kind, const char *name, const char *detail)
{
    int earlier = 0;
    for (int i = 0; i < scene->key_count; i++) {
        if (scene->keys[i].kind == kind && strcmp(scene->keys[i].name, name) == 0)
            return (uint8_t)(i + 1);
        earlier += scene->keys[i].kind == kind;
    }
    // Materials leave room for supports and loads.
    if (scene->key_count == FS_MOST_KEYS || (kind == FS_KEY_BODY && earlier == SHADES)) {
        scene->leaves_keys_out = true;
        return 0;
    }
    fs_key *key = &scene->keys[scene->key_count++];
    *key = (fs_key){.kind = kind, .colour = shade_of(kind, earlier)};
    snprintf(key->name, sizeof key->name, "%s", name);
    snprintf(key->detail, sizeof key->detail, "%s", detail);
    return (uint8_t)scene->key_count;
}

fs_colour fs_key_colour(const fs_scene *scene, uint8_t key)
{
    return key ? scene->keys[key - 1].colour : FS_FAINT_INK;
}

static int key_of_face(const fs_scene *scene, fs_face face)
{
    return scene->face_keys && face.side >= 0 ? scene->face_keys[face.element][face.side] : 0;
}

static int key_of_element(const fs_scene *scene, fs_index element)
{
    return scene->element_keys ? scene->element_keys[element] : 0;
}

fs_colour fs_face_colour(const fs_scene *scene, fs_face face)
{
    const int key = key_of_face(scene, face), body = key_of_element(scene, face.element);
    const int group = fs_group_of_face(scene, face);
    if (key) { // it is paler than the glyphs that stand on it
        const fs_key *own = &scene->keys[key - 1];
        const bool has_glyphs = own->kind == FS_KEY_SUPPORT || own->kind == FS_KEY_LOAD;
        return fs_mixed_colour(own->colour, FS_PAPER, has_glyphs ? 0.42 : 0);
    }
    if (group)
        return fs_mixed_colour(shade_of(FS_KEY_GROUP, group % GROUP_SHADES), FS_PAPER, 0.3);
    return body ? scene->keys[body - 1].colour : PLAIN;
}

static const char *name_of(const fs_scene *scene, int group, int key)
{
    return group ? scene->skin->mesh->groups[group - 1].name : key ? scene->keys[key - 1].name : "";
}

fs_text fs_face_name(const fs_scene *scene, fs_face face)
{
    const char *own = name_of(scene, fs_group_of_face(scene, face), key_of_face(scene, face));
    const char *body =
        name_of(scene, scene->element_groups ? scene->element_groups[face.element] : 0,
                key_of_element(scene, face.element));
    fs_text name;
    snprintf(name.text, sizeof name.text, "%.128s%s%.128s", own, *own && *body ? " of " : "", body);
    return name;
}

bool fs_has_room_for_glyph(const fs_scene *scene, fs_vector3 at, fs_colour colour, double spacing)
{
    const double reach = spacing * fs_mesh_radius(scene->skin->mesh);
    // The latest are the likeliest to be near.
    for (int i = scene->glyph_count - 1; i >= 0; i--) {
        const fs_vector3 apart = fs_subtract(at, scene->glyphs[i].at);
        if (fs_dot(apart, apart) < reach * reach &&
            memcmp(&colour, &scene->glyphs[i].colour, sizeof colour) == 0)
            return false;
    }
    return scene->glyph_count < FS_MOST_GLYPHS;
}

void fs_add_glyph(fs_scene *scene, fs_glyph glyph)
{
    if (scene->glyph_count < FS_MOST_GLYPHS)
        scene->glyphs[scene->glyph_count++] = glyph;
}

static void dot_node(fs_scene *scene, fs_index node, uint8_t key)
{
    const fs_glyph dot = {FS_GLYPH_DOT, scene->skin->mesh->positions[node], fs_axis(2), .size = 1,
                          .colour = fs_key_colour(scene, key)};
    if (fs_has_room_for_glyph(scene, dot.at, dot.colour, 0.04))
        fs_add_glyph(scene, dot);
}

void fs_paint_selection(fs_scene *scene, const fs_selection *selection, uint8_t key)
{
    for (fs_index i = 0; i < selection->face_count; i++)
        scene->face_keys[selection->faces[i].element][selection->faces[i].side] = key;
    for (fs_index i = 0; selection->face_count == 0 && i < selection->node_count; i++)
        dot_node(scene, selection->nodes[i], key);
    for (fs_index i = 0; selection->node_count == 0 && i < selection->element_count; i++)
        scene->element_keys[selection->elements[i]] = key;
}

// Of groups that overlap the smallest shows, so that one of all faces does not hide the others.
static bool claim(const fs_mesh *mesh, int index, int32_t *holder)
{
    const bool wins = !*holder || mesh->groups[index].count <= mesh->groups[*holder - 1].count;
    if (wins)
        *holder = index + 1;
    return wins;
}

static void paint_group(fs_scene *scene, int index, bool is_listed)
{
    const fs_mesh *mesh = scene->skin->mesh;
    const fs_group *group = &mesh->groups[index];
    static const char *const MEMBERS[] = {"node", "edge", "face", "element"};
    char detail[64];
    snprintf(detail, sizeof detail, "%d %s%s", group->count, MEMBERS[group->dimension],
             group->count == 1 ? "" : "s");
    const fs_key_kind kind = group->dimension == 3 ? FS_KEY_BODY : FS_KEY_GROUP;
    const uint8_t key = is_listed ? fs_key_named(scene, kind, group->name, detail) : 0;
    for (fs_index i = 0; i < group->count; i++) {
        const fs_index *member = group->members + (size_t)i * fs_group_width(group);
        fs_face face;
        if (group->dimension == 3 && claim(mesh, index, &scene->element_groups[*member]))
            scene->element_keys[*member] = key;
        if (group->dimension == 2 && fs_find_faces(mesh, member, &face, 1) > 0 &&
            claim(mesh, index, &scene->face_groups[face.element][face.side]))
            scene->face_keys[face.element][face.side] = key;
        if (group->dimension < 2 && key)
            dot_node(scene, *member, key);
    }
}

static void paint_material_numbers(fs_scene *scene)
{
    const fs_mesh *mesh = scene->skin->mesh;
    uint8_t key = 0;
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const int32_t *number = &mesh->material_numbers[element];
        if (element == 0 || number[0] != number[-1]) {
            char name[32];
            snprintf(name, sizeof name, "material = %d", *number);
            key = fs_key_named(scene, FS_KEY_BODY, name, "material number");
        }
        scene->element_keys[element] = key;
    }
}

fs_status fs_show_groups(fs_scene *scene, fs_error *error)
{
    const fs_mesh *mesh = scene->skin->mesh;
    FS_TRY(fs_begin_keys(scene, mesh->group_count > 0 ? "Mesh and groups" : "Mesh", error));
    scene->element_groups = FS_NEW(&scene->pool, int32_t, mesh->element_count);
    scene->face_groups = FS_NEW(&scene->pool, int32_t[FS_MAX_SIDES], mesh->element_count);
    FS_CHECK_MEMORY(&scene->pool, error);
    int face_group_count = 0;
    for (int i = 0; i < mesh->group_count; i++)
        face_group_count += mesh->groups[i].dimension == 2;
    // Nobody tells more colours apart: these faces are known by the names on them.
    scene->names_faces = face_group_count > GROUP_SHADES;
    for (int dimension = 3; dimension >= 0; dimension--) {
        for (int i = 0; i < mesh->group_count; i++)
            if (mesh->groups[i].dimension == dimension && !mesh->groups[i].is_alias)
                paint_group(scene, i, dimension != 2 || !scene->names_faces);
        if (dimension == 3 && scene->key_count == 0 && mesh->material_numbers)
            paint_material_numbers(scene);
    }
    return FS_OK;
}
