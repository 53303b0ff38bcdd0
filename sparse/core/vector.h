// Scalars and vectors in float, whose values move between host and device only when needed.
#pragma once

#include "base/lists.h"
#include "base/numeric/block.h"
#include "sparse/algebra.h"

// A vector has one column, or a block of FS_COLUMNS. They lie side by side, so that one SIMD
// register or neighbouring GPU threads take them all, and a matrix is read once for all.
typedef float fs_columns
    __attribute__((vector_size(FS_COLUMNS * sizeof(float)), aligned(4), may_alias));

// Where the current values are. Zeros are on the host too, but need not travel.
typedef enum { FS_ALL_ZERO, FS_ON_HOST, FS_ON_DEVICE, FS_ON_BOTH } fs_residence;

// Floats or indices, with the copy that a device may keep.
typedef struct {
    void *host;
    size_t count;
    fs_residence residence;
    struct fs_mirror *mirror;
    const struct fs_device *owner; // of a caller's operand; NULL if any device may take it
} fs_array;

// `rows` groups of `width` entries: the unknowns of one node, say. Entry i of column c is number
// i * columns + c.
struct fs_vector {
    fs_index rows;
    int width, columns;
    fs_array values;
};

// One number for each column.
struct fs_scalar {
    fs_array values;
};

// These start as zeros. A failure marks the pool.
fs_vector fs_vector_create(fs_pool *pool, fs_index rows, int width, int columns);
fs_scalar fs_scalar_create(fs_pool *pool, int columns);

// Room for an intermediate result with either number of columns, taken from the pool at first use.
typedef struct {
    fs_pool *pool;
    fs_vector single, block;
} fs_work_vector;

static inline fs_work_vector fs_work_vector_of(fs_pool *pool, fs_index rows, int width)
{
    return (fs_work_vector){pool, {.rows = rows, .width = width}, {.rows = rows, .width = width}};
}

// If memory runs out, a statement that uses the vector fails.
fs_vector *fs_work_with(fs_work_vector *work, int columns);

// Of one column.
static inline size_t fs_vector_length(const fs_vector *vector)
{
    return (size_t)vector->rows * (size_t)vector->width;
}

// An array over values that the caller keeps.
static inline fs_array fs_array_over(void *host, size_t count)
{
    return (fs_array){.host = host, .count = count, .residence = FS_ON_HOST};
}
