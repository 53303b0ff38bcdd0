// Which statements share a pass and which are rejected, seen by a device that only counts.
#include "sparse/core/device.h"
#include "tests/unit/support/matrices.h"

enum { ROWS = 12 };

static int passes;
static fs_status pass_status;
static fs_vector *x, *y, *z;
static fs_scalar *s;
static fs_matrix *sparse, *diagonal, *pieces;

static fs_status count_pass(fs_device *device, const fs_pass *pass, fs_error *error)
{
    (void)device, (void)pass;
    passes++;
    return FS_FAIL(error, pass_status, "the device broke");
}

static void do_nothing(fs_device *device)
{
    (void)device;
}

static int use_counter(void **state)
{
    static fs_device counter;
    counter = (fs_device){.run = count_pass, .close = do_nothing};
    *state = &counter;
    passes = 0;
    pass_status = FS_OK;
    uint64_t seed = 1;
    x = new_vector(ROWS, 3, 1), y = new_vector(ROWS, 3, 1), z = new_vector(ROWS, 3, 1);
    s = new_scalar(1);
    sparse = &sparse_test_matrix(random_blocks(&seed, ROWS, ROWS, 3, 3, 2), 3, 0)->matrix;
    diagonal = &diagonal_test_matrix(&seed, ROWS, 3)->matrix;
    pieces = &pieces_test_matrix(&seed, ROWS, 3, 5)->matrix;
    return 0;
}

static int passes_taken(fs_device *device)
{
    read_values(device, &x->values);
    const int taken = passes;
    passes = 0;
    return taken;
}

static void neighbours_fuse_and_wait_for_a_read(void **state)
{
    fs_device *device = *state;
    FS_ASSIGN(device, y, fs_times(1, z), fs_product(-1, sparse, x), fs_product(1, pieces, x));
    FS_ASSIGN(device, y, fs_product(1, diagonal, y));
    FS_ASSIGN(device, z, fs_ratio(s, s, fs_times(1, y)), fs_times(1, z));
    fs_inner_product(device, s, y, z);
    assert_int_equal(passes, 0);
    assert_int_equal(passes_taken(device), 1);
    assert_int_equal(passes_taken(device), 0);
}

static void conflicting_neighbours_take_a_pass_each(void **state)
{
    fs_device *device = *state;
    FS_ASSIGN(device, x, fs_times(2, z));
    FS_ASSIGN(device, y, fs_product(1, sparse, x));
    assert_int_equal(passes_taken(device), 2);

    FS_ASSIGN(device, y, fs_product(1, sparse, x));
    FS_ASSIGN(device, x, fs_times(2, z));
    assert_int_equal(passes_taken(device), 2);

    FS_ASSIGN(device, y, fs_product(1, sparse, x));
    fs_assign_in_two(device, z, x, (fs_term[FS_MAX_TERMS]){fs_times(1, y)});
    assert_int_equal(passes_taken(device), 2);

    fs_inner_product(device, s, x, y);
    FS_ASSIGN(device, z, fs_ratio(NULL, s, fs_times(1, y)));
    assert_int_equal(passes_taken(device), 2);

    FS_ASSIGN(device, x, fs_times(2, z));
    FS_ASSIGN(device, new_vector(ROWS, 2, 1), fs_times(1, new_vector(ROWS, 2, 1)));
    FS_ASSIGN(device, new_vector(5, 2, 1), fs_times(1, new_vector(5, 2, 1)));
    assert_int_equal(passes_taken(device), 3);
}

static void a_full_pass_is_followed_by_another(void **state)
{
    fs_device *device = *state;
    for (int n = 0; n < 2 * FS_PASS_STATEMENTS + 1; n++)
        FS_ASSIGN(device, x, fs_times(2, x));
    assert_int_equal(passes_taken(device), 3);

    for (int n = 0; n < FS_PASS_VECTORS / 2 + 1; n++)
        FS_ASSIGN(device, new_vector(ROWS, 3, 1), fs_times(2, new_vector(ROWS, 3, 1)));
    assert_int_equal(passes_taken(device), 2);
}

static void assert_rejected(fs_device *device)
{
    assert_int_equal(fs_read(device, &x->values, &test_error), FS_BAD_INPUT);
    assert_message("statement");
    fs_device_forget(device);
    assert_int_equal(passes_taken(device), 0);
}

static void unsound_statements_are_rejected(void **state)
{
    fs_device *device = *state;
    fs_vector *misfits[] = {new_vector(ROWS + 1, 3, 1), new_vector(ROWS, 2, 1),
                            new_vector(ROWS, 3, 2)};
    for (int m = 0; m < 3; m++) {
        FS_ASSIGN(device, x, fs_times(1, y), fs_times(1, misfits[m]));
        assert_rejected(device);
        FS_ASSIGN(device, x, fs_product(1, sparse, misfits[m]));
        assert_rejected(device);
        FS_ASSIGN(device, misfits[m], fs_product(1, sparse, x));
        assert_rejected(device);
        fs_assign_in_two(device, x, misfits[m], (fs_term[FS_MAX_TERMS]){fs_times(1, y)});
        assert_rejected(device);
        fs_inner_product(device, s, x, misfits[m]);
        assert_rejected(device);
    }
    FS_ASSIGN(device, x, fs_weighted(misfits[0], fs_times(1, y)));
    assert_rejected(device);
    FS_ASSIGN(device, NULL, fs_times(1, y));
    assert_rejected(device);
    fs_vector *too_wide = new_vector(ROWS, FS_MAX_WIDTH + 1, 1);
    FS_ASSIGN(device, too_wide, fs_times(2, too_wide));
    assert_rejected(device);
}

static void a_failure_stays_until_it_is_forgotten(void **state)
{
    fs_device *device = *state;
    pass_status = FS_MACHINE_FAILED;
    for (int n = 0; n < 2; n++) {
        FS_ASSIGN(device, x, fs_times(2, y));
        assert_int_equal(fs_read(device, &z->values, &test_error), FS_MACHINE_FAILED);
        assert_message("the device broke");
        assert_int_equal(passes, 1);
        pass_status = FS_OK;
    }
    fs_device_forget(device);
    FS_ASSIGN(device, x, fs_times(2, y));
    assert_int_equal(passes_taken(device), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(neighbours_fuse_and_wait_for_a_read, use_counter),
        ON_DEVICE(conflicting_neighbours_take_a_pass_each, use_counter),
        ON_DEVICE(a_full_pass_is_followed_by_another, use_counter),
        ON_DEVICE(unsound_statements_are_rejected, use_counter),
        ON_DEVICE(a_failure_stays_until_it_is_forgotten, use_counter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
