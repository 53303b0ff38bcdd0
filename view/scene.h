// What there is to see: a mesh with either fields, or its groups, supports and loads.
#pragma once

#include "mesh/select.h"
#include "mesh/write/grid.h"
#include "view/canvas.h"

enum { FS_MOST_KEYS = 24 };

// The outer faces of a prepared mesh.
typedef struct {
    const fs_mesh *mesh;
    fs_index count;
    fs_face *faces;
    uint8_t *creases; // for each face: bit k is set if it is sharp from corner k to the next
} fs_skin;

// Each kind has its own range of colours.
typedef enum { FS_KEY_BODY, FS_KEY_SUPPORT, FS_KEY_LOAD, FS_KEY_JOINT, FS_KEY_GROUP } fs_key_kind;

// What a colour stands for.
typedef struct {
    char name[128], detail[128];
    fs_key_kind kind;
    fs_colour colour;
} fs_key;

typedef enum { FS_GLYPH_DOT, FS_GLYPH_CONE, FS_GLYPH_ARROW, FS_GLYPH_DOUBLE_ARROW } fs_glyph_shape;

typedef struct {
    fs_glyph_shape shape;
    fs_vector3 at, direction; // the direction has length 1
    bool starts_there;        // or else its tip is there
    double size;              // 1 is the usual
    fs_colour colour;
} fs_glyph;

// Starts zeroed but for the first three; release its pool when done.
typedef struct {
    const fs_skin *skin;
    const char *title;
    const char *step; // which load case or mode; NULL if there is no other
    fs_pool pool;
    const char *length_unit; // or NULL

    const fs_grid *grid; // of a result, on the mesh's nodes and elements; or NULL
    bool is_mode;        // its amplitude means nothing
    bool has_large_displacement;

    const char *subject; // of the rest, such as "Groups"
    int key_count;
    bool leaves_keys_out, names_faces; // the second in place of keys for them
    fs_key keys[FS_MOST_KEYS];
    uint8_t *element_keys,
        (*face_keys)[FS_MAX_SIDES]; // 1 + the key, or 0; a face's goes before its element's
    int32_t *element_groups,
        (*face_groups)[FS_MAX_SIDES]; // 1 + the smallest group, or 0; may be NULL
    int glyph_count;
    fs_glyph *glyphs;
} fs_scene;

fs_status fs_find_skin(fs_pool *pool, const fs_mesh *mesh, fs_skin *skin, fs_error *error);

// 1 + the group, or 0. Side -1 lies inside the element.
static inline int fs_group_of_face(const fs_scene *scene, fs_face face)
{
    return scene->face_groups && face.side >= 0 ? scene->face_groups[face.element][face.side] : 0;
}

static inline double fs_mesh_radius(const fs_mesh *mesh)
{
    return fs_length(fs_subtract(mesh->upper, mesh->lower)) / 2;
}

static inline fs_vector3 fs_mesh_centre(const fs_mesh *mesh)
{
    return fs_scale(0.5, fs_add(mesh->lower, mesh->upper));
}
