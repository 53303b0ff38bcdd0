// The GPU's copies of arrays, and the traffic to and from them.
#pragma once

#include "base/opengl/context.h"
#include "sparse/core/vector.h"

enum { FS_MAX_SEGMENTS = 16, FS_MAX_SLABS = 256 };

// A range of a buffer, seen in segments that each fit a texture and a storage block.
struct fs_mirror {
    struct fs_mirror *next;
    fs_array *array;
    GLuint buffer;
    GLintptr offset;
    int segment_count;
    GLuint textures[FS_MAX_SEGMENTS];
    GLuint quad_textures[FS_MAX_SEGMENTS]; // four numbers to a texel; 0 until they are needed
};

typedef struct {
    size_t segment_length; // in numbers
    // Transfers pass through mapped host memory: glBufferData is ten times slower.
    GLuint staging;
    char *staged;
    size_t staged_bytes;
    GLuint zeros; // to copy from: clearing any part of a large buffer costs NVIDIA's driver 90 ms
    // Arrays share a few large buffers, since making a buffer costs a millisecond or more. The
    // first is made with the device and kept.
    int slab_count;
    struct {
        GLuint buffer;
        size_t size;
        struct fs_mirror *first; // by ascending offset
    } slabs[FS_MAX_SLABS];
    size_t slab_bytes;
} fs_gl_storage;

fs_status fs_gl_storage_open(fs_gl_storage *storage, size_t segment_length, fs_error *error);

typedef enum { FS_FLOATS, FS_INDICES, FS_QUADS } fs_texel;

static inline size_t fs_gl_segment_count(const fs_gl_storage *storage, size_t count)
{
    return count > 0 ? (count - 1) / storage->segment_length + 1 : 1;
}

// Makes the GPU's copy current, creating it if need be.
fs_status fs_gl_upload(fs_gl_storage *storage, fs_array *array, fs_texel texel, fs_error *error);
fs_status fs_gl_download(fs_gl_storage *storage, fs_array *array, fs_error *error);

// In bytes.
GLintptr fs_gl_segment_offset(const fs_gl_storage *storage, const struct fs_mirror *mirror,
                              int segment);
GLsizeiptr fs_gl_segment_size(const fs_gl_storage *storage, const struct fs_mirror *mirror,
                              int segment);

// Waits for all commands so far.
fs_status fs_gl_wait(fs_gl_storage *storage, fs_error *error);

// Frees the copies of the arrays that lie in the pool, or of all if it is NULL.
void fs_gl_storage_drop(fs_gl_storage *storage, const fs_pool *pool);
