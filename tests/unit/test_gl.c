// What only the OpenGL back end has: transfers, the driver's limits and shaders.
#include "sparse/gl/open.h"
#include "tests/unit/support/matrices.h"

enum { TEXTURE = 4096 };

static void values_travel_only_when_needed(void **state)
{
    fs_device *device = *state;
    fs_vector *x = constant_vector(device, 10, 1, 3), *y = new_vector(10, 1, 1);
    fs_scalar *dot = new_scalar(1);
    FS_ASSIGN(device, y, fs_times(2, x));
    fs_inner_product(device, dot, x, y);
    assert_near(*read_values(device, &dot->values), 180, 0);
    assert_near(*(const float *)y->values.host, 0, 0);
    assert_near(*read_values(device, &y->values), 6, 0);

    // A change that the device is not told of shows that x is not sent again.
    *(float *)x->values.host = 100;
    fs_inner_product(device, dot, x, y);
    assert_near(*read_values(device, &dot->values), 180, 0);

    write_values(device, &x->values, (double[10]){1, 1});
    fs_inner_product(device, dot, x, y);
    assert_near(*read_values(device, &dot->values), 12, 0);
}

static void long_arrays_travel_whole(void **state)
{
    fs_device *device = *state;
    enum { ROWS = 600001, WIDTH = 8 };
    fs_vector *x = new_vector(ROWS, WIDTH, 1);
    float *given = fs_overwrite(device, &x->values);
    for (int i = 0; i < ROWS * WIDTH; i++)
        given[i] = (float)i;
    FS_ASSIGN(device, x, fs_times(-2, x));
    const float *values = read_values(device, &x->values);
    for (int i = 0; i < ROWS * WIDTH; i++)
        assert_near(values[i], -2.0 * i, 0);
}

static int use_small_gl(void **state)
{
    fs_device *device = NULL;
    assert_ok(
        fs_gl_open((fs_gl_options){true, TEXTURE, .groups_per_axis = 7}, &device, &test_error));
    *state = device;
    return 0;
}

static int close_small_gl(void **state)
{
    fs_device_close(*state);
    fs_pool_release(&test_pool);
    return 0;
}

// y = A x and x'y
static void check_product(fs_device *device, test_matrix *a, int width)
{
    uint64_t seed = 1;
    fs_vector *x = new_vector(a->matrix.rows, width, 1), *y = new_vector(a->matrix.rows, width, 1);
    fs_scalar *dot = new_scalar(1);
    const size_t length = x->values.count;
    const double *given = random_numbers(&seed, length);
    double *expected = FS_NEW(&test_pool, double, length);
    add_product(a, given, expected);
    write_values(device, &x->values, given);
    FS_ASSIGN(device, y, fs_product(1, &a->matrix, x));
    fs_inner_product(device, dot, x, y);
    const float *values = read_values(device, &y->values);
    for (size_t i = 0; i < length; i++)
        assert_near(values[i], expected[i], 1e-5);
    assert_near(*read_values(device, &dot->values), plain_dot(length, given, expected), 1e-3);
}

static void arrays_split_over_textures_and_groups_over_two_axes(void **state)
{
    uint64_t seed = 2;
    check_product(*state, sparse_test_matrix(random_blocks(&seed, 2801, 2801, 1, 1, 2), 3, 0), 3);
    check_product(*state, dense_test_matrix(&seed, 59, 59, 2), 2);
    check_product(*state, pieces_test_matrix(&seed, 1500, 3, 1100), 3);
}

static void assert_fails_and_recovers(fs_device *device, fs_vector *result)
{
    assert_int_equal(fs_read(device, &result->values, &test_error), FS_MACHINE_FAILED);
    assert_message("--backend cpu");
    fs_device_forget(device);
    fs_vector *x = constant_vector(device, 5, 1, 3);
    FS_ASSIGN(device, x, fs_times(2, x));
    assert_near(*read_values(device, &x->values), 6, 0);
}

static void an_array_past_the_limit_fails_cleanly(void **state)
{
    fs_vector *x = new_vector(100 * TEXTURE, 1, 1);
    FS_ASSIGN(*state, x, fs_times(2, x));
    assert_fails_and_recovers(*state, x);
    assert_message("too large");
}

// Drivers differ in how many textures a shader may have, so either outcome is sound.
static void a_pass_over_very_many_textures_is_right_or_fails_cleanly(void **state)
{
    fs_device *device = *state;
    enum { ROWS = 10 * TEXTURE };
    fs_vector *sum = new_vector(ROWS, 1, 1);
    fs_term terms[FS_MAX_TERMS];
    for (int t = 0; t < FS_MAX_TERMS; t++)
        terms[t] = fs_times(1, constant_vector(device, ROWS, 1, (float)(1 << t)));
    fs_assign(device, sum, terms);
    if (fs_read(device, &sum->values, &test_error) != FS_OK) {
        assert_fails_and_recovers(device, sum);
        return;
    }
    for (int i = 0; i < ROWS; i++)
        assert_near(((const float *)sum->values.host)[i], (1 << FS_MAX_TERMS) - 1, 0);
}

static void a_shader_error_names_its_file_and_line(void **state)
{
    uint64_t seed = 3;
    fs_matrix *matrix = &pieces_test_matrix(&seed, 10, 1, 5)->matrix;
    matrix->sets->given.glsl = "results = values;\n\nresults[0] = undeclared;\nresults[1] = 0.0;\n";
    fs_vector *y = new_vector(10, 1, 1);
    FS_ASSIGN(*state, y, fs_product(1, matrix, new_vector(10, 1, 1)));
    assert_fails_and_recovers(*state, y);
    assert_message("the elements' GLSL:3: ");
    assert_message("results[0] = undeclared;");
}

#define ON_SMALL_GL(test) cmocka_unit_test_setup_teardown(test, use_small_gl, close_small_gl)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(values_travel_only_when_needed, use_gl),
        ON_DEVICE(long_arrays_travel_whole, use_gl),
        ON_SMALL_GL(arrays_split_over_textures_and_groups_over_two_axes),
        ON_SMALL_GL(an_array_past_the_limit_fails_cleanly),
        ON_SMALL_GL(a_pass_over_very_many_textures_is_right_or_fails_cleanly),
        ON_DEVICE(a_shader_error_names_its_file_and_line, use_gl),
    };
    return cmocka_run_group_tests(tests, NULL, close_devices);
}
