// The machine's OpenGL devices, as the user sees and names them.
#pragma once

#include "base/error.h"

#include <stdio.h>

// Has all that follows run on the device that --device names, or on the best one if `name` is NULL.
// Refuses a name that fits no usable device. Call it before any driver starts.
fs_status fs_select_device(const char *name, fs_error *error);

void fs_list_devices(FILE *out);
