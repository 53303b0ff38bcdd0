// All that is drawn in space is made of six-node triangles, as shaders/view/patch_vertex.glsl reads
// them.
#pragma once

#include "view/scene.h"

typedef enum { FS_NO_LINE, FS_MESH_LINE, FS_SHARP_LINE } fs_line_kind;

// Three corners, then the nodes between corners 0-1, 1-2 and 2-0.
typedef struct {
    struct {
        float place[3];
        float shade; // see fs_figure_shade
        float motion[3];

        // At the corners: red, green and blue, which if negative leave the colour to the map.
        // Between them: the fs_line_kind of that side.
        float look;
    } nodes[6];
} fs_patch;

static inline void fs_store_vector(fs_vector3 vector, float stored[3])
{
    for (int axis = 0; axis < 3; axis++)
        stored[axis] = (float)fs_component(vector, axis);
}

static inline void fs_tint_patch(fs_patch *patch, fs_colour colour)
{
    patch->nodes[0].look = (float)colour.red / 255;
    patch->nodes[1].look = (float)colour.green / 255;
    patch->nodes[2].look = (float)colour.blue / 255;
}

enum { FS_MOST_GLYPH_PATCHES = 36 };

// `at` is the glyph's place in the patches' units. The patches start zeroed; returns their number.
int fs_glyph_patches(const fs_glyph *glyph, fs_vector3 at, fs_patch patches[]);
