// OpenBLAS's sums depend on the number of its threads, and results must not.
#pragma once

#include <omp.h>

static inline void fs_restore_threads(const int *threads)
{
    omp_set_num_threads(*threads);
}

// To the end of the scope.
#define FS_ON_ONE_THREAD                                                                           \
    const int threads __attribute__((cleanup(fs_restore_threads), unused)) =                       \
        omp_get_max_threads();                                                                     \
    omp_set_num_threads(1)
