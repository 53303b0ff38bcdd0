// Text on a canvas, in a font that is built into the program.
#pragma once

#include "view/canvas.h"

typedef enum { FS_ALIGN_LEFT, FS_ALIGN_CENTRE, FS_ALIGN_RIGHT } fs_alignment;

typedef struct {
    double size; // the font's height in pixels
    fs_colour colour;
    fs_alignment alignment;
    double room; // a wider text is cut short with an ellipsis; 0 for no limit
} fs_pen;

double fs_text_width(double size, const char *text);

// `at` is halfway up a capital letter. Control characters are shown as escapes.
void fs_letter(const fs_canvas *canvas, fs_spot at, fs_pen pen, const char *format, ...)
    FS_PRINTF(4);
