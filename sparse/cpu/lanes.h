// The product of elements with one column, through their kernel in lanes.
#pragma once

#include "sparse/core/matrix.h"

// Sums a chunk into its slots. It takes the nodes' values straight into lanes, which spares
// `in_float` one pass over them each way.
void fs_cpu_multiply_in_lanes(const fs_rounded_set *set, fs_index chunk, const float *x,
                              float *slots);
