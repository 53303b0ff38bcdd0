// The keys that say how a CAD file is meshed.
#pragma once

#include "io/case/case.h"
#include "io/case/settings.h"

// Follows the reading of `mesh` and `units`.
fs_status fs_read_cad_settings(const fs_settings *from, fs_setting *root, fs_case *input);
