#include "mesh/read/numbers.h"

#include "base/platform.h"

#include <string.h>

enum { LONGEST_REAL = 500, MANTISSA_DIGITS = 19, LARGEST_POWER = 27, LARGEST_EXACT_POWER = 22 };

// clang-format off
static const uint64_t POWERS_OF_FIVE[LARGEST_POWER + 1] = {
    1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125, 244140625,
    1220703125, 6103515625, 30517578125, 152587890625, 762939453125, 3814697265625, 19073486328125,
    95367431640625, 476837158203125, 2384185791015625, 11920928955078125, 59604644775390625,
    298023223876953125, 1490116119384765625, 7450580596923828125};
// clang-format on

__extension__ typedef unsigned __int128 uint128;

static double power_of_two(int exponent)
{
    const uint64_t bits = (uint64_t)(1023 + exponent) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

// mantissa / 10^k = mantissa / 5^k / 2^k, with a single rounding.
static double divide_by_power_of_ten(uint64_t mantissa, int k)
{
    const uint64_t divisor = POWERS_OF_FIVE[k];
    if (mantissa >> 53 == 0 && k <= LARGEST_EXACT_POWER)
        return (double)(int64_t)mantissa / (double)(int64_t)divisor * power_of_two(-k);
    // The quotient gets 62 or 63 bits. A remainder sets the last of them, which breaks a false tie.
    const int shift = 62 + __builtin_clzll(mantissa | 1) - __builtin_clzll(divisor);
    const uint128 dividend = shift >= 0 ? (uint128)mantissa << shift : mantissa;
    const uint64_t scaled_divisor = shift >= 0 ? divisor : divisor << -shift;
    const uint64_t quotient = (uint64_t)(dividend / scaled_divisor);
    const bool inexact = quotient * scaled_divisor != (uint64_t)dividend;
    return (double)(int64_t)(quotient | inexact) * power_of_two(-shift - k);
}

static bool is_exponent_letter(char c)
{
    return c == 'e' || c == 'E' || c == 'd' || c == 'D';
}

static double convert_with_library(const char *text, size_t length)
{
    char copy[LONGEST_REAL + 1];
    for (size_t i = 0; i < length; i++)
        copy[i] = (char)(is_exponent_letter(text[i]) ? 'e' : text[i]);
    copy[length] = '\0';
    return fs_text_to_double(copy);
}

static ptrdiff_t count_leading_zeros(const char *digits)
{
    ptrdiff_t count = 0;
    for (; *digits == '0' || *digits == '.'; digits++)
        count += *digits == '0';
    return count;
}

const char *fs_parse_real(const char *text, double *value)
{
    const bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+');
    uint64_t mantissa = 0;
    const char *end = fs_append_digits(digits, &mantissa);
    ptrdiff_t digit_count = end - digits;
    int64_t decimals = 0;
    if (*end == '.') {
        const char *fraction = end + 1;
        end = fs_append_digits(fraction, &mantissa);
        decimals = end - fraction;
        digit_count += decimals;
    }
    int64_t exponent = 0;
    if (is_exponent_letter(*end))
        end = fs_parse_integer(end + 1, &exponent);
    if (digit_count == 0 || !end || end - text > LONGEST_REAL)
        return NULL;

    decimals -= exponent;
    const bool fits = digit_count <= MANTISSA_DIGITS ||
                      digit_count - count_leading_zeros(digits) <= MANTISSA_DIGITS;
    const double magnitude = fits && decimals >= 0 && decimals <= LARGEST_POWER
                                 ? divide_by_power_of_ten(mantissa, (int)decimals)
                                 : convert_with_library(digits, (size_t)(end - digits));
    *value = negative ? -magnitude : magnitude;
    return end;
}
