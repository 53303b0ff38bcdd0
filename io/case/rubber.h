// The constants of a hyperelastic material.
#pragma once

#include "io/case/settings.h"
#include "solver/material/nonlinear_law.h"

// The material's first key that names a hyperelastic law, or NULL.
fs_setting *fs_find_rubber(fs_setting *material);

// The material must have such a key.
fs_status fs_read_rubber(const fs_settings *from, fs_setting *material, fs_nonlinear_law *law);
