// Running one test on each back end.
#pragma once

#include "sparse/core/expression.h"
#include "tests/unit/support/testing.h"

// A test's operands live here, so that they outlast a failed assertion and the device's copies.
extern fs_pool test_pool;

// Set-ups that leave a device in the test's state, and the tear-down that goes with either.
int use_cpu(void **state);
int use_gl(void **state);
int release_operands(void **state);

// The group's tear-down. Until then tests share the devices, and with them compiled shaders.
int close_devices(void **state);

#define DEVICE_TEST(test, set_up, tear_down)                                                       \
    {                                                                                              \
        .name = #test " (" #set_up ")", .test_func = (test), .setup_func = (set_up),               \
        .teardown_func = (tear_down)                                                               \
    }
#define ON_DEVICE(test, set_up) DEVICE_TEST(test, set_up, release_operands)
#define ON_BOTH_DEVICES(test) ON_DEVICE(test, use_cpu), ON_DEVICE(test, use_gl)
#define ON_HOST(test) cmocka_unit_test_teardown(test, release_operands)

fs_vector *new_vector(fs_index rows, int width, int columns);
fs_scalar *new_scalar(int columns);

// A vector of one column whose entries are all `value`.
fs_vector *constant_vector(fs_device *device, fs_index rows, int width, float value);

void write_values(fs_device *device, fs_array *array, const double *values);

// fs_read, which must succeed.
const float *read_values(fs_device *device, fs_array *array);
