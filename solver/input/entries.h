// The lists of a case file: materials, supports, loads and probes.
#pragma once

#include "solver/input/settings.h"
#include "solver/model/description.h"

enum { FS_MAX_ENTRIES = 10000 };

fs_status fs_read_entries(const fs_settings *from, fs_setting *root, fs_description *description);
