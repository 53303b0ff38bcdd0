// Loads, and what they act through: point masses, bolts and inertia relief.
#pragma once

#include "solver/input/settings.h"
#include "solver/model/description.h"

// The case's `masses`, `bolts` and `inertia_relief`.
fs_status fs_read_load_carriers(const fs_settings *from, fs_setting *root,
                                fs_description *description);
