// Each glyph is an outline turned about its axis. A quadratic side follows a quarter circle well.
#include "view/patch.h"

enum { QUARTERS = 4, MOST_RINGS = 7 };

typedef struct {
    double back, radius; // from the tip, in units of the part's radius
} ring;

typedef struct {
    int count;
    ring rings[MOST_RINGS];
} outline;

static const outline OUTLINES[] = {
    [FS_GLYPH_DOT] = {4, {{-0.014, 0}, {-0.007, 0.012}, {0.007, 0.012}, {0.014, 0}}},
    [FS_GLYPH_CONE] = {3, {{0, 0}, {0.05, 0.016}, {0.05, 0}}},
    [FS_GLYPH_ARROW] = {4, {{0, 0}, {0.055, 0.017}, {0.055, 0.005}, {0.2, 0.005}}},
    [FS_GLYPH_DOUBLE_ARROW] = {
        6, {{0, 0}, {0.05, 0.017}, {0.04, 0.003}, {0.095, 0.017}, {0.095, 0.005}, {0.2, 0.005}}}};

typedef struct {
    fs_vector3 tip, along, across[2];
    fs_colour colour;
} glyph_frame;

// Each corner is a ring and an angle in quarter turns.
static void make_patch(const glyph_frame *frame, const ring rings[3], const double turns[3],
                       fs_patch *patch)
{
    for (int node = 0; node < 6; node++) {
        const int a = node % 3, b = node < 3 ? a : (a + 1) % 3;
        // A corner on the axis has no angle of its own.
        const double turn = rings[a].radius == 0   ? turns[b]
                            : rings[b].radius == 0 ? turns[a]
                                                   : (turns[a] + turns[b]) / 2;
        const double radius = (rings[a].radius + rings[b].radius) / 2;
        fs_vector3 place =
            fs_add_scaled(frame->tip, -(rings[a].back + rings[b].back) / 2, frame->along);
        place = fs_add_scaled(place, radius * cos(turn * M_PI_2), frame->across[0]);
        place = fs_add_scaled(place, radius * sin(turn * M_PI_2), frame->across[1]);
        fs_store_vector(place, patch->nodes[node].place);
    }
    fs_tint_patch(patch, frame->colour);
}

int fs_glyph_patches(const fs_glyph *glyph, fs_vector3 at, fs_patch patches[])
{
    const outline *shape = &OUTLINES[glyph->shape];
    const fs_vector3 axis = glyph->direction, along = fs_scale(glyph->size, axis);
    const fs_vector3 across =
        fs_scale(glyph->size, fs_unit(fs_cross(axis, fs_axis(fabs(axis.x) < 0.7 ? 0 : 1))));
    const double shift = glyph->starts_there ? shape->rings[shape->count - 1].back : 0;
    const glyph_frame frame = {fs_add_scaled(at, shift, along),
                               along,
                               {across, fs_cross(axis, across)},
                               fs_mixed_colour(glyph->colour, FS_INK, 0.15)};
    int count = 0;
    for (const ring *r = shape->rings; r + 1 < shape->rings + shape->count; r++)
        for (int q = 0; q < QUARTERS; q++) {
            if (r[1].radius > 0)
                make_patch(&frame, (ring[]){r[0], r[1], r[1]}, (double[]){q, q, q + 1},
                           &patches[count++]);
            if (r[0].radius > 0)
                make_patch(&frame, (ring[]){r[0], r[1], r[0]}, (double[]){q, q + 1, q + 1},
                           &patches[count++]);
        }
    return count;
}
