// A rank's share of a prepared mesh: a run of elements in the order of METIS's parts.
#pragma once

#include "base/lists.h"

typedef struct {
    int number, count;
} fs_rank;

static inline bool fs_is_last_rank(fs_rank rank)
{
    return rank.number == rank.count - 1;
}

typedef struct {
    fs_index first, count;
} fs_element_run;

static inline fs_element_run fs_elements_of_share(fs_rank rank, fs_index element_count)
{
    const int64_t first = (int64_t)element_count * rank.number / rank.count,
                  end = (int64_t)element_count * (rank.number + 1) / rank.count;
    return (fs_element_run){(fs_index)first, (fs_index)(end - first)};
}
