#include "sparse/gl/storage.h"

#include <string.h>

enum { NUMBER_BYTES = 4, STAGING_BYTES = 8 << 20, COPY_BYTES = 128 << 10 };

fs_status fs_gl_storage_open(fs_gl_storage *storage, size_t segment_length, fs_error *error)
{
    const GLbitfield access =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    storage->segment_length = segment_length;
    glCreateBuffers(1, &storage->staging);
    glNamedBufferStorage(storage->staging, STAGING_BYTES, NULL, access | GL_CLIENT_STORAGE_BIT);
    storage->staged = glMapNamedBufferRange(storage->staging, 0, STAGING_BYTES, access);
    return fs_gl_check(error);
}

// OpenGL has no empty buffers.
static size_t buffer_length(const fs_array *array)
{
    return FS_MAX(array->count, 1);
}

GLintptr fs_gl_segment_offset(const fs_gl_storage *storage, int segment)
{
    return (GLintptr)(storage->segment_length * segment * NUMBER_BYTES);
}

GLsizeiptr fs_gl_segment_size(const fs_gl_storage *storage, const fs_array *array, int segment)
{
    const size_t rest = buffer_length(array) - storage->segment_length * segment;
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
    storage->newest = array->mirror = mirror;

    glCreateBuffers(1, &mirror->buffer);
    glNamedBufferStorage(mirror->buffer, (GLsizeiptr)(length * NUMBER_BYTES), NULL, 0);
    glCreateTextures(GL_TEXTURE_BUFFER, mirror->segment_count, mirror->textures);
    for (int s = 0; s < mirror->segment_count; s++)
        glTextureBufferRange(mirror->textures[s], format, mirror->buffer,
                             fs_gl_segment_offset(storage, s),
                             fs_gl_segment_size(storage, array, s));
    return fs_gl_check(error);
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
        storage->staged_bytes += (bytes + 255) / 256 * 256;
        if (to_gpu) {
            copy(storage->staged + at, (const char *)array->host + done, bytes);
            glCopyNamedBufferSubData(storage->staging, array->mirror->buffer, (GLintptr)at,
                                     (GLintptr)done, (GLsizeiptr)bytes);
        } else {
            glCopyNamedBufferSubData(array->mirror->buffer, storage->staging, (GLintptr)done,
                                     (GLintptr)at, (GLsizeiptr)bytes);
            FS_TRY(wait_for_gpu(storage, error));
            copy((char *)array->host + done, storage->staged + at, bytes);
        }
    }
    array->residence = FS_ON_BOTH;
    return FS_OK;
}

fs_status fs_gl_upload(fs_gl_storage *storage, fs_array *array, bool holds_indices, fs_error *error)
{
    if (!array->mirror) {
        FS_TRY(create_mirror(storage, array, holds_indices ? GL_R32I : GL_R32F, error));
        if (array->residence == FS_ALL_ZERO)
            glClearNamedBufferData(array->mirror->buffer, GL_R32F, GL_RED, GL_FLOAT, NULL);
    }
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
        glDeleteBuffers(1, &mirror->buffer);
        mirror->array->mirror = NULL;
        mirror->array->residence = FS_ON_HOST;
    }
    storage->newest = NULL;
    fs_pool_release(&storage->pool);
}
