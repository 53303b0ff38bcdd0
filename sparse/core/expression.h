// What the solvers need of statements and devices beyond sparse/algebra.h.
//
// An operand that is not made by a constructor there must stay at its address until the device has
// dropped or forgotten it.
#pragma once

#include "sparse/algebra.h"
#include "sparse/core/matrix.h"

// fs_assign, summed in double: what rounding takes from the target is left in `remainder`.
void fs_assign_in_two(fs_device *device, fs_vector *target, fs_vector *remainder,
                      const fs_term terms[FS_MAX_TERMS]);

// Makes array->host current.
fs_status fs_read(fs_device *device, fs_array *array, fs_error *error);

// The host's memory, for the caller to replace every value in.
float *fs_overwrite(fs_device *device, fs_array *array);

// Frees the device's copies of the operands that lie in the pool; values that only it had are lost.
void fs_device_drop(fs_device *device, const fs_pool *pool);

// Drops queued statements, any failure, and all values that the device holds.
void fs_device_forget(fs_device *device);
