// fesolve convert IN OUT.
#pragma once

#include "app/options.h"

#include <stdio.h>

// Shows warnings and what was written; a failure is left in `error`.
fs_status fs_convert(const fs_options *options, FILE *out, FILE *err, fs_error *error);
