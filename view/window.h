// The viewer in a freeglut window.
#pragma once

#include "view/viewer.h"

// Is told each reading, saved picture and failure, as the window shows them.
typedef struct {
    void (*hear)(void *context, const char *notice);
    void *context;
} fs_window_listener;

// Fails, with a pointer to --png, where there is no display. At most once in a process.
fs_status fs_connect_to_display(fs_error *error);

// Follows that, and returns when the window is closed. The viewer's canvas gives its first size.
fs_status fs_run_window(fs_viewer *viewer, fs_window_listener listener, fs_error *error);
