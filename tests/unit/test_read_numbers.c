// The readers' numbers must be those of the C library, to the last bit.
#include "mesh/read/numbers.h"
#include "tests/unit/support/testing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_SIZE = 128 };

static void assert_real(const char *text, double expected)
{
    char padded[TEXT_SIZE] = {0};
    double value = NAN;
    memcpy(padded, text, strlen(text) + 1);
    const char *end = fs_parse_real(padded, &value);
    if (end != padded + strlen(text) || value != expected || !signbit(value) != !signbit(expected))
        fail_msg("%s is read as %a, not %a", text, value, expected);
}

static uint64_t random_bits(uint64_t *seed, int count)
{
    const uint64_t high = (uint64_t)ldexp(random_uniform(seed), 32);
    return (high << 32 | (uint64_t)ldexp(random_uniform(seed), 32)) >> (64 - count);
}

static void reals_in_every_spelling(void **state)
{
    (void)state;
    assert_real("1.D-3", 1e-3);
    assert_real("-2.5d+40", -2.5e40);
    assert_real("+.5E1", 5);
    assert_real("7.", 7);
    assert_real("-0", -0.0);
    assert_real("0e-25", 0);
    assert_real("0.000000000000000000000000000000000000000125", 1.25e-40);
    assert_real("00000000000000000000000012.50000000000000000000000", 12.5);
    assert_real("18446744073709551617", 18446744073709551617.0);
    assert_real("4.9406564584124654e-324", 0x1p-1074);
    assert_real("1e-999999999999", 0);
}

static void words_are_not_numbers(void **state)
{
    (void)state;
    static const char WORDS[][16] = {"", "-", ".", "e5", "1e", "1e+", "nan", "inf", "\xE9"};
    for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++) {
        double value;
        assert_null(fs_parse_real(WORDS[i], &value));
    }
}

static void random_decimals_round_correctly(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 300000; i++) {
        char text[TEXT_SIZE];
        snprintf(text, sizeof text, "%" PRIu64 "e%d", random_bits(&seed, 1 + i % 64), 3 - i % 37);
        assert_real(text, strtod(text, NULL));
        const double value = ldexp(random_uniform(&seed) - 0.5, i % 81 - 50);
        snprintf(text, sizeof text, "%.*g", 15 + i % 7, value);
        assert_real(text, strtod(text, NULL));
    }
}

// An odd number of 54 bits over 2^k lies halfway between two doubles.
static void ties_and_their_neighbours_round_correctly(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 30000; i++) {
        uint64_t tie = random_bits(&seed, 54) | UINT64_C(1) << 53 | 1;
        const int k = i % 4;
        for (int factor = 0; factor < k; factor++)
            tie *= 5;
        for (uint64_t mantissa = tie - 1; mantissa <= tie + 1; mantissa++) {
            char text[TEXT_SIZE];
            snprintf(text, sizeof text, "%" PRIu64 "e-%d", mantissa, k);
            assert_real(text, strtod(text, NULL));
        }
    }
}

static void integers_of_every_length(void **state)
{
    (void)state;
    int64_t expected = 0, value = 0;
    for (int length = 1; length <= FS_MAX_INTEGER_DIGITS; length++) {
        expected = 10 * expected + (10 - length % 10) % 10;
        // The characters on both sides of the digits' codes must end a number too.
        for (const char *after = " /:\xB5\xFF"; *after; after++) {
            char text[TEXT_SIZE] = {0};
            snprintf(text, sizeof text, "-%" PRId64 "%c1", expected, *after);
            assert_ptr_equal(fs_parse_integer(text, &value), text + 1 + length);
            assert_int_equal(value, -expected);
        }
    }
    const char too_long[TEXT_SIZE] = "18446744073709551617";
    assert_null(fs_parse_integer(too_long, &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_in_every_spelling),
        cmocka_unit_test(words_are_not_numbers),
        cmocka_unit_test(random_decimals_round_correctly),
        cmocka_unit_test(ties_and_their_neighbours_round_correctly),
        cmocka_unit_test(integers_of_every_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
