// A picture in memory, and flat drawing on it. Pixels count from the top left.
#pragma once

#include "base/error.h"

typedef struct {
    uint8_t red, green, blue, alpha;
} fs_colour;

static inline fs_colour fs_rgb(uint32_t hex)
{
    return (fs_colour){(uint8_t)(hex >> 16), (uint8_t)(hex >> 8), (uint8_t)hex, 255};
}

#define FS_PAPER fs_rgb(0xffffff)
#define FS_VEIL ((fs_colour){255, 255, 255, 225}) // keeps lettering readable over the part
#define FS_INK fs_rgb(0x1c2430)
#define FS_FAINT_INK fs_rgb(0x5b6675)

typedef struct {
    int width, height;
    fs_colour *pixels;
} fs_canvas;

typedef struct {
    double x, y;
} fs_spot;

typedef struct {
    double left, top, right, bottom;
} fs_box;

static inline fs_box fs_grown_box(fs_box box, double margin)
{
    return (fs_box){box.left - margin, box.top - margin, box.right + margin, box.bottom + margin};
}

static inline bool fs_boxes_overlap(fs_box a, fs_box b)
{
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

fs_colour fs_mixed_colour(fs_colour under, fs_colour over, double share);

// It starts white.
fs_status fs_canvas_create(fs_pool *pool, int width, int height, fs_canvas *canvas,
                           fs_error *error);

// All drawing is clipped to the canvas, and blended by the colour's alpha.
void fs_canvas_blend(const fs_canvas *canvas, int x, int y, fs_colour colour, double coverage);
void fs_canvas_fill(const fs_canvas *canvas, fs_box box, fs_colour colour);
void fs_canvas_frame(const fs_canvas *canvas, fs_box box, fs_colour colour);

// With round ends, so that a line of no length is a disc.
void fs_canvas_line(const fs_canvas *canvas, fs_spot from, fs_spot to, double width,
                    fs_colour colour);
