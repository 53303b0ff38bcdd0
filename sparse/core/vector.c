#include "sparse/core/vector.h"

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

fs_vector *fs_work_with(fs_work_vector *work, int columns)
{
    fs_vector *vector = columns == 1 ? &work->single : &work->block;
    if (!vector->values.host)
        *vector = fs_vector_create(work->pool, vector->rows, vector->width, columns);
    return vector;
}
