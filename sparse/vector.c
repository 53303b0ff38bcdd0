#include "sparse/vector.h"

static fs_array zeros(fs_pool *pool, size_t count)
{
    return (fs_array){.host = FS_NEW(pool, float, count), .count = count};
}

fs_vector fs_vector_create(fs_pool *pool, fs_index rows, int width, int columns)
{
    return (fs_vector){rows, width, columns,
                       zeros(pool, (size_t)rows * (size_t)width * (size_t)columns)};
}

fs_scalar fs_scalar_create(fs_pool *pool, int columns)
{
    return (fs_scalar){zeros(pool, (size_t)columns)};
}
