// Pictures without a display: the renderer in a headless context of its own.
#pragma once

#include "base/platform.h"
#include "view/renderer.h"

// Starts zeroed. One serves any number of jobs.
typedef struct {
    fs_pool pool;
    fs_background background;
    bool is_started;
    struct fs_studio_context *context; // NULL unless OpenGL could be had
    fs_error failure;
    fs_renderer renderer;
} fs_studio;

// Starts the driver in the background, unless that has been done.
void fs_studio_prepare(fs_studio *studio);
void fs_studio_await(fs_studio *studio);

// Fits the updated figure to the canvas, draws it and letters it.
fs_status fs_studio_draw(fs_studio *studio, fs_figure *figure, const fs_canvas *canvas,
                         fs_error *error);

void fs_studio_release(fs_studio *studio);
