#include "sparse/gl/storage.h"

#include <string.h>

enum { NUMBER_BYTES = 4, STAGING_BYTES = 8 << 20, COPY_BYTES = 128 << 10, ZERO_BYTES = 1 << 20 };
enum { SLAB_BYTES = 128 << 20, RANGE_ALIGNMENT = 256 }; // OpenGL allows a driver to demand no more

static size_t aligned(size_t bytes)
{
    return (bytes + RANGE_ALIGNMENT - 1) / RANGE_ALIGNMENT * RANGE_ALIGNMENT;
}

static fs_status add_slab(fs_gl_storage *storage, size_t size, fs_error *error)
{
    if (storage->slab_count == FS_MAX_SLABS)
        return FS_FAIL(error, FS_MACHINE_FAILED,
                       "the job has too many arrays for the GPU\nUse --backend cpu.");
    const int slab = storage->slab_count++;
    storage->slabs[slab].size = size;
    storage->slabs[slab].used = 0;
    storage->slab_bytes += size;
    glCreateBuffers(1, &storage->slabs[slab].buffer);
    glNamedBufferStorage(storage->slabs[slab].buffer, (GLsizeiptr)size, NULL, 0);
    // Drivers find the memory at its first use.
    glCopyNamedBufferSubData(storage->zeros, storage->slabs[slab].buffer, 0, 0, NUMBER_BYTES);
    return fs_gl_check(error);
}

static fs_status place(fs_gl_storage *storage, size_t bytes, struct fs_mirror *mirror,
                       fs_error *error)
{
    int slab = 0;
    while (slab < storage->slab_count &&
           storage->slabs[slab].used + bytes > storage->slabs[slab].size)
        slab++;
    if (slab == storage->slab_count)
        FS_TRY(add_slab(
            storage, FS_MAX(aligned(bytes), FS_MAX(SLAB_BYTES, aligned(storage->slab_bytes / 16))),
            error));
    mirror->buffer = storage->slabs[slab].buffer;
    mirror->offset = (GLintptr)storage->slabs[slab].used;
    storage->slabs[slab].used += aligned(bytes);
    return FS_OK;
}

fs_status fs_gl_storage_open(fs_gl_storage *storage, size_t segment_length, fs_error *error)
{
    const GLbitfield access =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    storage->segment_length = segment_length;
    glCreateBuffers(1, &storage->staging);
    glNamedBufferStorage(storage->staging, STAGING_BYTES, NULL, access | GL_CLIENT_STORAGE_BIT);
    storage->staged = glMapNamedBufferRange(storage->staging, 0, STAGING_BYTES, access);
    glCreateBuffers(1, &storage->zeros);
    glNamedBufferStorage(storage->zeros, ZERO_BYTES, NULL, 0);
    glClearNamedBufferData(storage->zeros, GL_R32F, GL_RED, GL_FLOAT, NULL);
    return add_slab(storage, SLAB_BYTES, error);
}

// OpenGL has no empty buffers.
static size_t buffer_length(const fs_array *array)
{
    return FS_MAX(array->count, 1);
}

GLintptr fs_gl_segment_offset(const fs_gl_storage *storage, const struct fs_mirror *mirror,
                              int segment)
{
    return mirror->offset + (GLintptr)(storage->segment_length * segment * NUMBER_BYTES);
}

GLsizeiptr fs_gl_segment_size(const fs_gl_storage *storage, const struct fs_mirror *mirror,
                              int segment)
{
    const size_t rest = buffer_length(mirror->array) - storage->segment_length * segment;
    return (GLsizeiptr)(FS_MIN(rest, storage->segment_length) * NUMBER_BYTES);
}

static fs_status create_mirror(fs_gl_storage *storage, fs_array *array, GLenum format,
                               fs_error *error)
{
    const size_t length = buffer_length(array);
    const size_t segments = (length + storage->segment_length - 1) / storage->segment_length;
    if (segments > FS_MAX_SEGMENTS || length > INT32_MAX)
        return FS_FAIL(error, FS_MACHINE_FAILED,
                       "an array of %zu numbers is too large for the GPU\nUse --backend cpu.",
                       length);
    struct fs_mirror *mirror = FS_NEW(&storage->pool, struct fs_mirror, 1);
    FS_CHECK_MEMORY(&storage->pool, error);
    *mirror = (struct fs_mirror){storage->newest, array, .segment_count = (int)segments};
    FS_TRY(place(storage, length * NUMBER_BYTES, mirror, error));
    storage->newest = array->mirror = mirror;

    glCreateTextures(GL_TEXTURE_BUFFER, mirror->segment_count, mirror->textures);
    for (int s = 0; s < mirror->segment_count; s++)
        glTextureBufferRange(mirror->textures[s], format, mirror->buffer,
                             fs_gl_segment_offset(storage, mirror, s),
                             fs_gl_segment_size(storage, mirror, s));
    const size_t zero_bytes = array->residence == FS_ALL_ZERO ? length * NUMBER_BYTES : 0;
    for (size_t done = 0; done < zero_bytes; done += ZERO_BYTES)
        glCopyNamedBufferSubData(storage->zeros, mirror->buffer, 0, mirror->offset + (GLintptr)done,
                                 (GLsizeiptr)FS_MIN(zero_bytes - done, ZERO_BYTES));
    return FS_OK;
}

// Waits for all commands so far, after which the staging buffer is free.
static fs_status wait_for_gpu(fs_gl_storage *storage, fs_error *error)
{
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    while (glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, 1000000000) == GL_TIMEOUT_EXPIRED)
        continue;
    glDeleteSync(fence);
    storage->staged_bytes = 0;
    return fs_gl_check(error);
}

static void copy(char *to, const char *from, size_t bytes)
{
#pragma omp parallel for if (bytes > 2 * (size_t)COPY_BYTES)
    for (size_t at = 0; at < bytes; at += COPY_BYTES)
        memcpy(to + at, from + at, FS_MIN(bytes - at, COPY_BYTES));
}

static fs_status transfer(fs_gl_storage *storage, fs_array *array, bool to_gpu, fs_error *error)
{
    const size_t total = array->count * NUMBER_BYTES;
    for (size_t done = 0; done < total; done += STAGING_BYTES) {
        const size_t bytes = FS_MIN(total - done, STAGING_BYTES);
        if (storage->staged_bytes + bytes > STAGING_BYTES)
            FS_TRY(wait_for_gpu(storage, error));
        const size_t at = storage->staged_bytes;
        storage->staged_bytes += aligned(bytes);
        if (to_gpu) {
            copy(storage->staged + at, (const char *)array->host + done, bytes);
            glCopyNamedBufferSubData(storage->staging, array->mirror->buffer, (GLintptr)at,
                                     array->mirror->offset + (GLintptr)done, (GLsizeiptr)bytes);
        } else {
            glCopyNamedBufferSubData(array->mirror->buffer, storage->staging,
                                     array->mirror->offset + (GLintptr)done, (GLintptr)at,
                                     (GLsizeiptr)bytes);
            FS_TRY(wait_for_gpu(storage, error));
            copy((char *)array->host + done, storage->staged + at, bytes);
        }
    }
    array->residence = FS_ON_BOTH;
    return FS_OK;
}

fs_status fs_gl_upload(fs_gl_storage *storage, fs_array *array, bool holds_indices, fs_error *error)
{
    if (!array->mirror)
        FS_TRY(create_mirror(storage, array, holds_indices ? GL_R32I : GL_R32F, error));
    return array->residence == FS_ON_HOST ? transfer(storage, array, true, error) : FS_OK;
}

fs_status fs_gl_download(fs_gl_storage *storage, fs_array *array, fs_error *error)
{
    return transfer(storage, array, false, error);
}

void fs_gl_storage_forget(fs_gl_storage *storage)
{
    for (struct fs_mirror *mirror = storage->newest; mirror; mirror = mirror->older) {
        glDeleteTextures(mirror->segment_count, mirror->textures);

        mirror->array->mirror = NULL;
        mirror->array->residence = FS_ON_HOST;
    }
    for (; storage->slab_count > 1; storage->slab_count--)
        glDeleteBuffers(1, &storage->slabs[storage->slab_count - 1].buffer);
    storage->slabs[0].used = 0;
    storage->slab_bytes = storage->slabs[0].size;
    storage->newest = NULL;
    fs_pool_release(&storage->pool);
}
