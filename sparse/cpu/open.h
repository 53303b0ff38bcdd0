// The back end for the host's processors: OpenMP threads and SIMD.
#pragma once

#include "sparse/expression.h"

fs_status fs_cpu_open(fs_device **device, fs_error *error);
