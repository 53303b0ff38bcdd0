// Colouring the parts of a scene by what they are.
#pragma once

#include "base/printable.h"
#include "view/scene.h"

enum { FS_MOST_GLYPHS = 2000 };

// Makes room for keys and glyphs.
fs_status fs_begin_keys(fs_scene *scene, const char *subject, fs_error *error);

// 1 + the key of that kind and name, which is added if it is new; 0 if there is no room for it.
uint8_t fs_key_named(fs_scene *scene, fs_key_kind kind, const char *name, const char *detail);
fs_colour fs_key_colour(const fs_scene *scene, uint8_t key);

// Whether a glyph there would stand apart from those of its colour, by a share of the part's
// radius.
bool fs_has_room_for_glyph(const fs_scene *scene, fs_vector3 at, fs_colour colour, double spacing);
void fs_add_glyph(fs_scene *scene, fs_glyph glyph);

// Colours its faces; failing those, it dots its nodes; failing those, it colours its elements.
void fs_paint_selection(fs_scene *scene, const fs_selection *selection, uint8_t key);

// Of a face's key or group, or else of its element's. Side -1 lies inside the element.
fs_colour fs_face_colour(const fs_scene *scene, fs_face face);

// Such as "face 12 of solid 3", or the name of a support; empty if it has none.
fs_text fs_face_name(const fs_scene *scene, fs_face face);

// The scene of a mesh: its groups, and its material numbers.
fs_status fs_show_groups(fs_scene *scene, fs_error *error);
