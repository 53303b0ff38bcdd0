#include "mesh/cache.h"

#include <inttypes.h>
#include <stdlib.h>

static const double UNUSED_SECONDS = 30 * 24 * 3600; // after which a result leaves the cache
static const size_t MOST_KEPT_BYTES = 2000000000;

// FNV-1a with 128 bits.
fs_digest fs_add_to_digest(fs_digest digest, const void *bytes, size_t size)
{
    const fs_digest prime = ((fs_digest)1 << 88) + 0x13B;
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const unsigned char *)bytes)[i]) * prime;
    return digest;
}

const char *fs_path_in_cache(fs_pool *pool, fs_digest digest)
{
    const char *cache = fs_cache_folder(pool);
    return cache ? fs_format(pool, "%s/fesolve-%016" PRIx64 "%016" PRIx64, cache,
                             (uint64_t)(digest >> 64), (uint64_t)digest)
                 : NULL;
}

typedef struct {
    const char *path;
    double age;
} kept_result;

static int compare_ages(const void *first, const void *second)
{
    const kept_result *a = first, *b = second;
    return (a->age > b->age) - (a->age < b->age);
}

// Those used last stay. A folder may be another run's, and goes only by its age.
static fs_status remove_unused_results(fs_pool *pool, const char *cache, fs_error *error)
{
    const char **paths, *start = fs_format(pool, "%s/fesolve-", cache);
    int count;
    FS_CHECK_MEMORY(pool, error);
    FS_TRY(fs_find_files(pool, start, "", &paths, &count, error));
    kept_result *results = FS_NEW(pool, kept_result, count + 1);
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < count; i++)
        results[i] = (kept_result){paths[i], fs_file_age(paths[i])};
    qsort(results, (size_t)count, sizeof *results, compare_ages);
    size_t room = MOST_KEPT_BYTES;
    for (const kept_result *result = results; result < results + count; result++) {
        const size_t size = fs_is_folder(result->path) ? 0 : fs_file_size(result->path);
        if (result->age > UNUSED_SECONDS || size > room)
            fs_remove_tree(result->path);
        else
            room -= size;
    }
    return FS_OK;
}

const char *fs_open_cache_for_writing(fs_pool *pool)
{
    fs_error ignored;
    const char *cache = fs_cache_folder(pool);
    return cache && fs_folder_create(cache, &ignored) == FS_OK &&
                   remove_unused_results(pool, cache, &ignored) == FS_OK
               ? fs_private_folder_create(pool, cache)
               : NULL;
}
