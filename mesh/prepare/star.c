#include "mesh/prepare/star.h"

#include <omp.h>

fs_status fs_star_tables_create(fs_pool *pool, const fs_mesh *mesh, fs_star_table *tables,
                                fs_error *error)
{
    const fs_index *start = mesh->corner_elements.start;
    fs_index largest = 0;
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        largest = FS_MAX(largest, start[corner + 1] - start[corner]);
    tables->bits = 9;
    while (1 << tables->bits <= 4 * largest)
        tables->bits++;
    tables->entries = FS_NEW(pool, fs_star_entry, (size_t)omp_get_max_threads() << tables->bits);
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

fs_star_table fs_star_table_of_thread(fs_star_table tables)
{
    tables.entries += (size_t)omp_get_thread_num() << tables.bits;
    return tables;
}
