// `fesolve devices --test`: the same statements on the GPU and on the CPU, compared and timed.
#pragma once

#include "app/options.h"

#include <stdio.h>

enum { FS_FEWEST_TEST_ENTRIES = 1000, FS_MOST_TEST_ENTRIES = 500000000 };

// FS_MACHINE_FAILED if there is no OpenGL, or if it computes something wrong.
fs_status fs_test_device(FILE *out, const fs_options *options, fs_error *error);
