#include "view/round_numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

fs_numeral fs_precise_numeral(double value, int digits)
{
    char text[24];
    fs_numeral numeral;
    const double size = fabs(value);
    const int whole_digits = size >= 1e6 ? 0 : size >= 99999.5 ? 6 : size >= 9999.5 ? 5 : 0;
    snprintf(text, sizeof text, "%.*g", digits > whole_digits ? digits : whole_digits, size);
    const char *sign = value < 0 ? "−" : "", *exponent = strchr(text, 'e');
    if (exponent)
        snprintf(numeral.text, sizeof numeral.text, "%s%.*se%d", sign, (int)(exponent - text), text,
                 (int)strtol(exponent + 1, NULL, 10));
    else
        snprintf(numeral.text, sizeof numeral.text, "%s%s", sign, text);
    return numeral;
}

fs_numeral fs_numeral_of(double value)
{
    return fs_precise_numeral(value, 4);
}

fs_numeral fs_coordinate_numeral(double coordinate, double size)
{
    const double more = ceil(log10(fabs(coordinate) / size));
    return fs_precise_numeral(fs_without_noise(coordinate, size), 4 + (int)fmin(fmax(more, 0), 11));
}

double fs_round_down(double value)
{
    const double power = pow(10, floor(log10(value)));
    return power * (value >= 5 * power ? 5 : value >= 2 * power ? 2 : 1);
}
