// What the command line asks of `fesolve view`.
#pragma once

#include "view/figure.h"

enum { FS_USUAL_WIDTH = 1200, FS_USUAL_HEIGHT = 760 };

// As getopt returns them.
typedef enum {
    FS_VIEW_PNG = 512,
    FS_VIEW_FIELD,
    FS_VIEW_STEP,
    FS_VIEW_FROM,
    FS_VIEW_CUT,
    FS_VIEW_RANGE,
    FS_VIEW_SCALE,
    FS_VIEW_SIZE,
    FS_VIEW_EDGES,
} fs_view_option;

// Zero stands for the usual.
typedef struct {
    bool is_given;
    const char *png, *field, *step;
    fs_vector3 eye;
    fs_cutting_plane cut;
    bool has_cut_position, has_range, has_magnification, edges;
    double range[2], magnification;
    int width, height;
} fs_view_request;

fs_status fs_read_view_option(fs_view_option option, const char *text, fs_view_request *request,
                              fs_error *error);

// Refuses a name for a picture that might be that of an input.
fs_status fs_check_png_name(const char *option, const char *path, fs_error *error);

// A figure of the scene as requested, updated and ready to be drawn.
fs_status fs_compose_figure(const fs_view_request *request, const fs_scene *scene,
                            fs_figure *figure, fs_error *error);

fs_status fs_create_requested_canvas(fs_pool *pool, const fs_view_request *request,
                                     fs_canvas *canvas, fs_error *error);
