// The product of two small blocks, for loops that know their sizes.
#pragma once

#include "base/simd.h"

#include <stddef.h>

// c += a b. Rows of six, as under aggregation in elasticity, fill one and a half registers.
FS_SPECIALISED void fs_add_block_product(int height, int depth, int width, const double *restrict a,
                                         const double *restrict b, double *restrict c)
{
    typedef double four __attribute__((vector_size(32), aligned(8), may_alias));
    typedef double two __attribute__((vector_size(16), aligned(8), may_alias));
    for (size_t i = 0; i < (size_t)height; i++) {
        if (width != 6) {
            for (size_t d = 0; d < (size_t)depth; d++)
                for (size_t j = 0; j < (size_t)width; j++)
                    c[i * width + j] += a[i * depth + d] * b[d * width + j];
            continue;
        }
        four front = *(four *)(c + 6 * i);
        two back = *(two *)(c + 6 * i + 4);
        for (size_t d = 0; d < (size_t)depth; d++) {
            front += a[i * depth + d] * *(const four *)(b + 6 * d);
            back += a[i * depth + d] * *(const two *)(b + 6 * d + 4);
        }
        *(four *)(c + 6 * i) = front;
        *(two *)(c + 6 * i + 4) = back;
    }
}

FS_SPECIALISED void fs_transpose_block(int height, int width, const double *from, double *to)
{
    for (int i = 0; i < height; i++)
        for (int j = 0; j < width; j++)
            to[j * height + i] = from[i * width + j];
}
