// The value of `on`: a group's name, a place, or a list of these.
#pragma once

#include "io/case/settings.h"
#include "mesh/select.h"

// A NULL setting gives a region without places.
fs_status fs_read_region(const fs_settings *from, fs_setting *on, fs_region *region);
