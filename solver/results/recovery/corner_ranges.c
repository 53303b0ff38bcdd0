#include "solver/results/recovery/corner_ranges.h"

#include <omp.h>

fs_status fs_visit_by_corners(const fs_mesh *mesh, const bool corners[], fs_element_visitor *visit,
                              const void *context, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_lists *around = &mesh->corner_elements;
    const int64_t range_count = omp_get_max_threads(), word_count = mesh->element_count / 64 + 1;
    uint64_t *words = FS_NEW(&scratch, uint64_t, range_count * word_count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (int64_t range = 0; range < range_count; range++) {
        const fs_corner_range owned = {(fs_index)(mesh->corner_count * range / range_count),
                                       (fs_index)(mesh->corner_count * (range + 1) / range_count)};
        uint64_t *wanted = words + range * word_count; // a bit for each element
        for (fs_index corner = owned.first; corner < owned.end; corner++)
            for (fs_index k = around->start[corner],
                          end = !corners || corners[corner] ? around->start[corner + 1] : k;
                 k < end; k++)
                wanted[around->items[k] / 64] |= (uint64_t)1 << around->items[k] % 64;
        for (fs_index word = 0; word < word_count; word++)
            for (uint64_t bits = wanted[word]; bits; bits &= bits - 1)
                visit(context, 64 * word + __builtin_ctzll(bits), owned);
    }
    return FS_OK;
}
