#pragma once

#include "mesh/select.h"

// What materials, supports and loads have in common.
typedef struct {
    fs_location where;
    const char *name;
    fs_region region; // materials and gravity take every element if it has no places
} fs_entry;
