// Statements such as r = c A x + d y, and dot products, on a device.
//
// Statements queue up, and neighbours fuse into one pass over the rows. Nothing is waited for until
// the host reads a value. A failure stays with the device and comes back from the next read.
// Operands must stay at their addresses until fs_device_forget.
#pragma once

#include "sparse/matrix.h"

enum { FS_MAX_TERMS = 4 };

// factor * numerator / denominator * matrix * vector. Scalars and matrix may be NULL. A denominator
// of zero makes the term zero.
typedef struct {
    double factor;
    fs_vector *vector;
    fs_matrix *matrix;
    fs_scalar *numerator, *denominator;
} fs_term;

#define FS_TIMES(c, x)                                                                             \
    {                                                                                              \
        .factor = (c), .vector = (x)                                                               \
    }
#define FS_PRODUCT(c, a, x)                                                                        \
    {                                                                                              \
        .factor = (c), .matrix = (a), .vector = (x)                                                \
    }
#define FS_RATIO(c, p, q, x)                                                                       \
    {                                                                                              \
        .factor = (c), .numerator = (p), .denominator = (q), .vector = (x)                         \
    }

// target = the sum of the terms. The target may occur in them, but not behind a matrix that mixes
// rows.
void fs_assign(fs_device *device, fs_vector *target, const fs_term terms[FS_MAX_TERMS]);
#define FS_ASSIGN(device, target, ...)                                                             \
    fs_assign(device, target, (fs_term[FS_MAX_TERMS]){__VA_ARGS__})

// The same, summed in double: what rounding takes from the target is left in `remainder`.
void fs_assign_in_two(fs_device *device, fs_vector *target, fs_vector *remainder,
                      const fs_term terms[FS_MAX_TERMS]);

void fs_inner_product(fs_device *device, fs_scalar *target, fs_vector *x, fs_vector *y);

// Sends the queued statements on their way; later ones will not fuse with them.
void fs_flush(fs_device *device);

// Makes array->host current.
fs_status fs_read(fs_device *device, fs_array *array, fs_error *error);

// The host's memory, for the caller to replace every value in.
float *fs_overwrite(fs_device *device, fs_array *array);

// Drops queued statements, any failure, and all values that the device holds.
void fs_device_forget(fs_device *device);

// Forgets, then frees the device. NULL is fine.
void fs_device_close(fs_device *device);

const char *fs_device_name(const fs_device *device);

// Of the device's own memory.
size_t fs_device_bytes(const fs_device *device);
