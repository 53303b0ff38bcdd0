// Numbers as a legend or a table shows them.
#pragma once

#include <math.h>

typedef struct {
    char text[40];
} fs_numeral;

// At least four significant digits, with an exponent only for the very large and small.
fs_numeral fs_numeral_of(double value);
fs_numeral fs_precise_numeral(double value, int digits); // at most 15

// With the digits that it takes to find it in a part of this size, however far from the origin.
fs_numeral fs_coordinate_numeral(double coordinate, double size);

// The greatest of 1, 2 and 5 times a power of ten that does not exceed a positive value.
double fs_round_down(double value);

// Zero for what is rounding noise beside `size`.
static inline double fs_without_noise(double value, double size)
{
    return fabs(value) <= 1e-6 * size ? 0 : value;
}
