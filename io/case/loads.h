// Loads, and what they act through: point masses, bolts and inertia relief.
#pragma once

#include "io/case/settings.h"
#include "solver/model/description.h"

// The case's `masses`, `bolts` and `inertia_relief`.
fs_status fs_read_load_points(const fs_settings *from, fs_setting *root,
                              fs_description *description);

// A number, or a formula in quotes.
fs_status fs_read_formula(const fs_settings *from, fs_setting *setting, fs_formula *formula);
