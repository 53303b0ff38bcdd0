// The scenes that one input offers: its load cases, results or modes.
#pragma once

#include "view/scene.h"

typedef struct {
    int count;
    const char **names;

    // The scene lasts until the next call that succeeds.
    fs_status (*load)(void *context, int step, const fs_scene **scene, fs_error *error);
    void *context;
} fs_steps;
