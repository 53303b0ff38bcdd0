// Draws figures in whichever OpenGL context is current, a window's or a headless one.
#pragma once

#include "view/figure.h"

// Its objects end with the context.
typedef struct {
    unsigned program, patch_buffer, patch_texture, line_buffer;
    unsigned framebuffers[2], renderbuffers[3]; // with several samples a pixel, then with one
    int width, height;
    int triangle_budget, divisions, line_vertex_count;
} fs_renderer;

fs_status fs_renderer_start(fs_renderer *renderer, fs_error *error);

// Fills the canvas with the part on white, and no lettering.
fs_status fs_render(fs_renderer *renderer, fs_figure *figure, const fs_canvas *canvas,
                    fs_error *error);
