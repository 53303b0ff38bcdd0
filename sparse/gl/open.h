// The back end for OpenGL 4.5 compute shaders, in a context without a visible window.
#pragma once

#include "sparse/core/expression.h"

typedef struct {
    bool takes_any_device; // else a discrete GPU only, unless the environment names another
    // If not zero, these lower the driver's limits.
    size_t numbers_per_texture;
    int groups_per_axis;
    size_t memory; // that sharing may count on
} fs_gl_options;

// The device may be opened in one thread and then used in another.
fs_status fs_gl_open(fs_gl_options options, fs_device **device, fs_error *error);
