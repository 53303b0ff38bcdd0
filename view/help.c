#include "view/annotation.h"
#include "view/lettering.h"
#include "view/viewer.h"

#include <string.h>

static const char *const HELP[][2] = {
    {"Drag", "Orbit about the point under the pointer"},
    {"Right or middle drag", "Pan; so does Shift with a drag"},
    {"Wheel", "Zoom at the pointer"},
    {"Click", "Read the value or the name there"},
    {"x  y  z,  X  Y  Z,  i", "Look from +x, +y, +z, from the opposite side, from a corner"},
    {"0,  Home", "Fit the part to the window"},
    {"n  p,  →  ←", "Next and previous load case or mode"},
    {"f  F,  ↓  ↑", "Next and previous field"},
    {"c  C", "Next and previous component"},
    {"[  ]  r", "Lower, raise and reset the top of the colour range"},
    {"d  1  +  −", "Deformation on or off, true to scale, doubled, halved"},
    {"a", "Animate"},
    {"k  K", "Cut across x, y, z or not at all; keep the other side"},
    {",  .", "Move the cut"},
    {"e  m  u", "Mesh edges; extremes or names; undeformed outline"},
    {"s", "Save the picture"},
    {"h", "This list"},
    {"q,  Esc", "Quit"}};

static void draw_keys(const fs_canvas *canvas, double scale)
{
    const int count = sizeof HELP / sizeof *HELP;
    const double pitch = 28 * scale, half_height = pitch * (count + 1) / 2;
    const fs_box box = {canvas->width / 2.0 - 390 * scale, canvas->height / 2.0 - half_height,
                        canvas->width / 2.0 + 390 * scale, canvas->height / 2.0 + half_height};
    fs_canvas_fill(canvas, box, (fs_colour){244, 246, 249, 255});
    fs_canvas_frame(canvas, box, FS_FAINT_INK);
    for (int i = 0; i < count; i++) {
        const double y = box.top + pitch * (i + 1);
        fs_letter(canvas, (fs_spot){box.left + 24 * scale, y},
                  (fs_pen){16 * scale, fs_rgb(0x1b4585)}, "%s", HELP[i][0]);
        fs_letter(canvas, (fs_spot){box.left + 230 * scale, y}, (fs_pen){16 * scale, FS_INK}, "%s",
                  HELP[i][1]);
    }
}

void fs_viewer_draw_help(const fs_viewer *viewer)
{
    const fs_canvas *canvas = &viewer->canvas;
    const double scale = fs_lettering_scale(canvas), right = canvas->width - 26 * scale;
    const fs_pen pen = {15 * scale, FS_FAINT_INK, FS_ALIGN_RIGHT, canvas->width / 2.0};
    const char *notice = *viewer->notice.text ? viewer->notice.text : "h lists the keys";
    fs_letter(canvas, (fs_spot){right, canvas->height - 24 * scale}, pen, "%.*s",
              (int)strcspn(notice, "\n"), notice);
    if (viewer->steps->count > 1)
        fs_letter(canvas, (fs_spot){right, 32 * scale}, pen, "step %d of %d", viewer->step + 1,
                  viewer->steps->count);
    if (viewer->shows_help)
        draw_keys(canvas, scale);
}
