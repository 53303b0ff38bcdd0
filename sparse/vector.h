// Scalars and vectors in float, whose values move between host and device only when needed.
#pragma once

#include "base/lists.h"

enum { FS_MAX_WIDTH = 8 };

// Where the current values are. Zeros are on the host too, but need not travel.
typedef enum { FS_ALL_ZERO, FS_ON_HOST, FS_ON_DEVICE, FS_ON_BOTH } fs_residence;

// Floats or indices, with the copy that a device may keep.
typedef struct {
    void *host;
    size_t count;
    fs_residence residence;
    struct fs_mirror *mirror;
} fs_array;

// Each of the `columns` holds `rows` groups of `width` numbers: the unknowns of one node, say.
typedef struct {
    fs_index rows;
    int width, columns;
    fs_array values;
} fs_vector;

// One number for each column.
typedef struct {
    fs_array values;
} fs_scalar;

// These start as zeros. A failure marks the pool.
fs_vector fs_vector_create(fs_pool *pool, fs_index rows, int width, int columns);
fs_scalar fs_scalar_create(fs_pool *pool, int columns);

static inline size_t fs_vector_length(const fs_vector *vector)
{
    return (size_t)vector->rows * (size_t)vector->width;
}

// An array over values that the caller keeps.
static inline fs_array fs_array_over(void *host, size_t count)
{
    return (fs_array){.host = host, .count = count, .residence = FS_ON_HOST};
}
