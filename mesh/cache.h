// The user's cache of meshes. A file's name is a digest of all that decides its content, and it
// enters by one rename, so runs need no lock.
#pragma once

#include "base/platform.h"

__extension__ typedef unsigned __int128 fs_digest;

#define FS_EMPTY_DIGEST ((fs_digest)0x6C62272E07BB0142 << 64 | 0x62B821756295C58D)

fs_digest fs_add_to_digest(fs_digest digest, const void *bytes, size_t size);

// Without an extension. NULL if there is no cache, or no memory.
const char *fs_path_in_cache(fs_pool *pool, fs_digest digest);

// Removes old files from the cache, and makes a private folder in it for new ones. NULL if the
// cache cannot be written.
const char *fs_open_cache_for_writing(fs_pool *pool);
