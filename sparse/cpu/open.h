// The back end for the host's processors: OpenMP threads and SIMD.
#pragma once

#include "sparse/core/device.h"

// It owns nothing until a statement needs a temporary, or a constructor is called.
fs_device fs_cpu_device(void);

fs_status fs_cpu_open(fs_device **device, fs_error *error);
