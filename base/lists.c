#include "base/lists.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

fs_status fs_lists_allocate_items(fs_pool *pool, fs_lists *lists, fs_error *error)
{
    int64_t total = 0;
    for (fs_index i = 1; i <= lists->count; i++) {
        total += lists->start[i];
        lists->start[i] = (fs_index)total;
    }
    if (total > INT32_MAX)
        return FS_FAIL(error, FS_MACHINE_FAILED,
                       "a table of %lld entries is past the limit of 2^31\nUse a coarser mesh.",
                       (long long)total);
    lists->items = FS_NEW(pool, fs_index, total);
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

static fs_index share_start(fs_index count, int share, int share_count)
{
    return (fs_index)((int64_t)count * share / share_count);
}

// A counting sort with one histogram for each share of the lists, so that no order is left to
// chance.
fs_status fs_lists_transpose(fs_pool *pool, const fs_lists *lists, fs_index target_count,
                             fs_lists *transpose, fs_index **positions, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index item_count = fs_list_start(lists, lists->count);
    const int shares = FS_MIN(omp_get_max_threads(), 1 + item_count / (target_count / 2 + 16384));
    fs_index *histograms = FS_NEW(&scratch, fs_index, (size_t)shares * (size_t)target_count);
    fs_index *start = FS_NEW(pool, fs_index, target_count + 1);
    fs_index *origins = positions ? *positions = FS_NEW(pool, fs_index, item_count) : NULL;
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);

#pragma omp parallel for if (shares > 1)
    for (int share = 0; share < shares; share++) {
        fs_index *histogram = histograms + (size_t)share * (size_t)target_count;
        const fs_index end = fs_list_start(lists, share_start(lists->count, share + 1, shares));
        for (fs_index k = fs_list_start(lists, share_start(lists->count, share, shares)); k < end;
             k++)
            histogram[lists->items[k]]++;
    }
#pragma omp parallel for if (shares > 1)
    for (fs_index target = 0; target < target_count; target++) {
        fs_index length = 0;
        for (int share = 0; share < shares; share++) {
            fs_index *count = &histograms[(size_t)share * (size_t)target_count + (size_t)target];
            length += *count;
            *count = length - *count;
        }
        start[target + 1] = length;
    }
    *transpose = (fs_lists){.count = target_count, .start = start};
    FS_TRY(fs_lists_allocate_items(pool, transpose, error));

#pragma omp parallel for if (shares > 1)
    for (int share = 0; share < shares; share++) {
        fs_index *filled = histograms + (size_t)share * (size_t)target_count;
        const fs_index last = share_start(lists->count, share + 1, shares);
        for (fs_index i = share_start(lists->count, share, shares); i < last; i++)
            for (fs_index k = fs_list_start(lists, i), end = fs_list_start(lists, i + 1); k < end;
                 k++) {
                const fs_index at = start[lists->items[k]] + filled[lists->items[k]]++;
                transpose->items[at] = i;
                if (origins)
                    origins[at] = k;
            }
    }
    return FS_OK;
}

// Collects row i of the product in `found`. seen[target] holds the last row that met the target,
// plus one.
static fs_index unite(const fs_lists *first, const fs_lists *second, fs_index i, fs_index *seen,
                      fs_index *found)
{
    fs_index count = 0;
    for (fs_index k = fs_list_start(first, i), end = fs_list_start(first, i + 1); k < end; k++) {
        const fs_index last = fs_list_start(second, first->items[k] + 1);
        for (fs_index m = fs_list_start(second, first->items[k]); m < last; m++) {
            const fs_index target = second->items[m];
            found[count] = target;
            count += seen[target] != i + 1;
            seen[target] = i + 1;
        }
    }
    return count;
}

fs_status fs_lists_compose(fs_pool *pool, const fs_lists *first, const fs_lists *second,
                           fs_index target_count, fs_lists *product, fs_error *error)
{
    FS_SCRATCH(scratch);
    const size_t stride = 2 * (size_t)target_count + 16;
    fs_index *work = FS_NEW(&scratch, fs_index, (size_t)omp_get_max_threads() * stride);
    *product = (fs_lists){first->count, .start = FS_NEW(pool, fs_index, first->count + 1)};
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);

    for (int pass = 0; pass < 2; pass++) {
        if (pass == 1)
            FS_TRY(fs_lists_allocate_items(pool, product, error));
#pragma omp parallel
        {
            fs_index *seen = work + (size_t)omp_get_thread_num() * stride;
            fs_index *found = seen + target_count;
            memset(seen, 0, (size_t)target_count * sizeof *seen);
#pragma omp for schedule(dynamic, 128)
            for (fs_index i = 0; i < first->count; i++) {
                const fs_index count = unite(first, second, i, seen, found);
                if (pass == 0) {
                    product->start[i + 1] = count;
                    continue;
                }
                fs_indices_sort(found, count);
                memcpy(product->items + product->start[i], found, (size_t)count * sizeof *found);
            }
        }
    }
    return FS_OK;
}

static int compare_indices(const void *a, const void *b)
{
    const fs_index left = *(const fs_index *)a, right = *(const fs_index *)b;
    return (left > right) - (left < right);
}

fs_index fs_first_outside(const fs_index *indices, fs_index count, fs_index limit)
{
    fs_index first = count;
#pragma omp parallel for reduction(min : first) if (count > 20000)
    for (fs_index k = 0; k < count; k++)
        if ((indices[k] < 0 || indices[k] >= limit) && k < first)
            first = k;
    return first;
}

void fs_indices_sort(fs_index *indices, fs_index count)
{
    // Rows of a mesh are short, and there insertion beats qsort's calls.
    if (count > 96) {
        qsort(indices, (size_t)count, sizeof *indices, compare_indices);
        return;
    }
    for (fs_index i = 1; i < count; i++) {
        const fs_index moved = indices[i];
        fs_index at = i;
        for (; at > 0 && indices[at - 1] > moved; at--)
            indices[at] = indices[at - 1];
        indices[at] = moved;
    }
}

// A radix sort. Transposing a list of digits is a stable counting sort.
fs_status fs_order_by_keys(fs_pool *pool, const uint64_t *keys, fs_index count, int key_bits,
                           fs_index **order, fs_error *error)
{
    const int digit_bits = count < 1024 ? 9 : 14; // each pass visits every possible digit
    FS_SCRATCH(scratch);
    const fs_lists digits = {count, .items = FS_NEW(&scratch, fs_index, count), .length = 1};
    FS_CHECK_MEMORY(&scratch, error);
    fs_index *previous = NULL;
    for (int shift = 0; shift < key_bits; shift += digit_bits) {
#pragma omp parallel for
        for (fs_index i = 0; i < count; i++)
            digits.items[i] =
                (fs_index)((keys[previous ? previous[i] : i] >> shift) % (1U << digit_bits));
        fs_lists sorted;
        FS_TRY(fs_lists_transpose(pool, &digits, 1 << digit_bits, &sorted, NULL, error));
        if (previous) {
#pragma omp parallel for
            for (fs_index i = 0; i < count; i++)
                sorted.items[i] = previous[sorted.items[i]];
        }
        fs_release(pool, previous);
        previous = sorted.items;
    }
    *order = previous;
    return FS_OK;
}
