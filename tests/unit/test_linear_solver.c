// The library's linear solver, as a caller sees it.
#include "sparse/core/device.h"
#include "tests/unit/support/matrices.h"

enum { ROWS = 700 };
static int32_t start[ROWS + 1], columns[3 * ROWS];
static double values[3 * ROWS], b[ROWS];

// Diffusion with a drift, and the load for x_i = i.
static fs_csr make_system(double drift)
{
    for (int i = 0, k = 0; i < ROWS; start[++i] = k) {
        b[i] = 0;
        for (int j = FS_MIN(i + 1, ROWS - 1); j >= FS_MAX(i - 1, 0); j--, k++) {
            columns[k] = j;
            values[k] = i == j ? 3 : -1 + drift * (j - i);
            b[i] += values[k] * j;
        }
    }
    return (fs_csr){ROWS, ROWS, start, columns, values};
}

static fs_status solve(fs_device *device, double drift, fs_solver_choice choice)
{
    const fs_csr matrix = make_system(drift);
    fs_linear_solver *solver = NULL;
    fs_status status = fs_linear_solver_new(device, &matrix, &(fs_solver_options){.solver = choice},
                                            &solver, &test_error);
    values[0] = NAN; // it has a copy
    if (status == FS_OK)
        status = fs_linear_solve(solver, b, b, &test_error);
    for (int i = 0; i < ROWS && status == FS_OK; i++)
        assert_true(fabs(b[i] - i) < 1e-6 * ROWS);
    fs_linear_solver_free(solver);
    return status;
}

static void the_callers_operands_outlive_a_solver(void **state)
{
    fs_device *device = *state;
    fs_vector *x = fs_vector_new(device, 2, (double[]){1, 2});
    FS_ASSIGN(device, x, fs_times(2, x));
    assert_ok(solve(device, 0, FS_SOLVER_ITERATIVE));
    FS_ASSIGN(device, x, fs_times(2, x));
    assert_ok(solve(device, 0.25, FS_SOLVER_ITERATIVE));
    double found[2];
    assert_ok(fs_vector_read(device, x, found, &test_error));
    assert_true(found[0] == 4 && found[1] == 8);
}

static void bad_options_and_loads_are_refused(void **state)
{
    const fs_csr matrix = make_system(0);
    const fs_solver_options bad[] = {{.tolerance = -1},
                                     {.block_size = 3},
                                     {.near_null_count = 1},
                                     {.cpu_share = 2},
                                     {.solver = FS_SOLVER_DIRECT, .method = FS_METHOD_CG}};
    fs_linear_solver *solver = NULL;
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_int_equal(fs_linear_solver_new(*state, &matrix, &bad[i], &solver, &test_error),
                         FS_BAD_INPUT);
    assert_ok(fs_linear_solver_new(*state, &matrix, NULL, &solver, &test_error));
    double x[ROWS] = {0};
    assert_ok(fs_linear_solve(solver, x, b, &test_error));
    assert_memory_equal(b, x, sizeof x);
    b[1] = NAN;
    assert_int_equal(fs_linear_solve(solver, b, x, &test_error), FS_BAD_INPUT);
    fs_linear_solver_free(solver);
}

static void any_allocation_may_fail(void **state)
{
    for (int general = 0; general < 2; general++)
        for (long count = 0;; count++) {
            fs_fail_allocation_after(count);
            const fs_status status = solve(*state, 0.25 * general, FS_SOLVER_ITERATIVE);
            if (fs_fail_allocation_after(-1)) {
                assert_ok(status);
                break;
            }
            assert_true(status == FS_OK || status == FS_MACHINE_FAILED);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(the_callers_operands_outlive_a_solver, use_cpu),
        ON_DEVICE(the_callers_operands_outlive_a_solver, use_gl),
        ON_DEVICE(bad_options_and_loads_are_refused, use_cpu),
        ON_DEVICE(any_allocation_may_fail, use_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
