// What keys and the mouse do to a figure, whichever window they come from.
#pragma once

#include "view/renderer.h"
#include "view/steps.h"

// Starts zeroed but for the steps, the step and a composed figure; release the figure's pool.
typedef struct {
    const fs_steps *steps;
    int step;
    fs_figure figure;
    fs_canvas canvas;
    bool shows_help, is_animated, is_fitted, has_reading, has_ended;
    fs_reading reading;
    fs_text notice; // the outcome of the last action
} fs_viewer;

// A failure becomes the notice.
void fs_viewer_press(fs_viewer *viewer, int key);
void fs_viewer_click(fs_viewer *viewer, fs_spot spot);

// An orbit turns about the point that is grabbed.
void fs_viewer_grab(fs_viewer *viewer, fs_spot spot);
void fs_viewer_orbit(fs_viewer *viewer, double dx, double dy);
void fs_viewer_pan(fs_viewer *viewer, double dx, double dy);
void fs_viewer_zoom(fs_viewer *viewer, fs_spot spot, int notches);

// Draws onto the viewer's canvas; `seconds` drives the animation.
fs_status fs_viewer_draw(fs_viewer *viewer, fs_renderer *renderer, double seconds, fs_error *error);

// Over the drawn figure: the notice, and the list of keys or the way to it.
void fs_viewer_draw_help(const fs_viewer *viewer);
