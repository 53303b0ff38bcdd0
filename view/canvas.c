#include "view/canvas.h"

#include <math.h>
#include <string.h>

fs_status fs_canvas_create(fs_pool *pool, int width, int height, fs_canvas *canvas, fs_error *error)
{
    const size_t count = (size_t)width * (size_t)height;
    *canvas = (fs_canvas){width, height, FS_NEW(pool, fs_colour, count)};
    FS_CHECK_MEMORY(pool, error);
    memset(canvas->pixels, 255, count * sizeof(fs_colour));
    return FS_OK;
}

static uint8_t mix(uint8_t under, uint8_t over, double share)
{
    return (uint8_t)(under + share * (over - under) + 0.5);
}

fs_colour fs_mixed_colour(fs_colour under, fs_colour over, double share)
{
    return (fs_colour){mix(under.red, over.red, share), mix(under.green, over.green, share),
                       mix(under.blue, over.blue, share), 255};
}

void fs_canvas_blend(const fs_canvas *canvas, int x, int y, fs_colour colour, double coverage)
{
    if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height || coverage <= 0)
        return;
    fs_colour *pixel = &canvas->pixels[(size_t)y * canvas->width + x];
    *pixel = fs_mixed_colour(*pixel, colour, (coverage < 1 ? coverage : 1) * colour.alpha / 255);
}

static int nearest_within(double coordinate, int size)
{
    return (int)lround(fmin(fmax(coordinate, 0), size));
}

void fs_canvas_fill(const fs_canvas *canvas, fs_box box, fs_colour colour)
{
    const int left = nearest_within(box.left, canvas->width),
              right = nearest_within(box.right, canvas->width),
              bottom = nearest_within(box.bottom, canvas->height);
    for (int y = nearest_within(box.top, canvas->height); y < bottom; y++)
        for (int x = left; x < right; x++)
            fs_canvas_blend(canvas, x, y, colour, 1);
}

void fs_canvas_frame(const fs_canvas *canvas, fs_box box, fs_colour colour)
{
    fs_canvas_fill(canvas, (fs_box){box.left - 1, box.top - 1, box.right + 1, box.top}, colour);
    fs_canvas_fill(canvas, (fs_box){box.left - 1, box.bottom, box.right + 1, box.bottom + 1},
                   colour);
    fs_canvas_fill(canvas, (fs_box){box.left - 1, box.top, box.left, box.bottom}, colour);
    fs_canvas_fill(canvas, (fs_box){box.right, box.top, box.right + 1, box.bottom}, colour);
}

void fs_canvas_line(const fs_canvas *canvas, fs_spot from, fs_spot to, double width,
                    fs_colour colour)
{
    const double dx = to.x - from.x, dy = to.y - from.y, reach = width / 2 + 1;
    const double squared_length = fmax(dx * dx + dy * dy, 1e-12);
    const int left = nearest_within(fmin(from.x, to.x) - reach, canvas->width),
              right = nearest_within(fmax(from.x, to.x) + reach, canvas->width),
              top = nearest_within(fmin(from.y, to.y) - reach, canvas->height),
              bottom = nearest_within(fmax(from.y, to.y) + reach, canvas->height);
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++) {
            const double px = x + 0.5 - from.x, py = y + 0.5 - from.y;
            const double along = fmin(fmax((px * dx + py * dy) / squared_length, 0), 1);
            const double distance = hypot(px - along * dx, py - along * dy);
            fs_canvas_blend(canvas, x, y, colour, width / 2 + 0.5 - distance);
        }
}
