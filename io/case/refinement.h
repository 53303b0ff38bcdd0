// The keys that ask for refinement.
#pragma once

#include "io/case/case.h"
#include "io/case/settings.h"

// The mesh's path and order, and the CAD settings, must have been read.
fs_status fs_read_refinement(const fs_settings *from, fs_setting *root, fs_case *input);
