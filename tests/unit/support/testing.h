// cmocka, with the checks and the seeded random numbers that all unit tests use.
#pragma once

#include "base/error.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

// The error that tests pass to library calls.
extern fs_error test_error;

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != FS_OK)                                                                       \
            fail_msg("%s", test_error.message);                                                    \
    } while (0)

#define assert_near(value, expected, tolerance)                                                    \
    do {                                                                                           \
        const double value_ = (value), expected_ = (expected);                                     \
        if (!(fabs(value_ - expected_) <= (tolerance)))                                            \
            fail_msg("%s is %.17g, not %.17g", #value, value_, expected_);                         \
    } while (0)

// The last error's message contains these words.
#define assert_message(words)                                                                      \
    do {                                                                                           \
        if (!strstr(test_error.message, words))                                                    \
            fail_msg("\"%s\" is not in: %s", words, test_error.message);                           \
    } while (0)

// Uniform in [0, 1); advances the seed.
double random_uniform(uint64_t *seed);
