// Solvers that share a GPU when it fails. A second CPU device stands in for it.
#include "sparse/core/device.h"
#include "tests/unit/support/devices.h"
#include "tests/unit/support/matrices.h"

enum { ROWS = 40 };

static struct {
    fs_device *device, working;
    bool is_broken;
    int closings, warnings;
} rig;

static fs_status run_until_broken(fs_device *gpu, const fs_pass *pass, fs_error *error)
{
    return rig.is_broken ? FS_FAIL(error, FS_MACHINE_FAILED, "the GPU fell off the bus")
                         : rig.working.run(gpu, pass, error);
}

static void count_closing(fs_device *gpu)
{
    rig.closings++;
    rig.working.close(gpu);
}

static void count_warning(void *context, const char *text)
{
    (void)context;
    assert_non_null(strstr(text, "fell off the bus"));
    rig.warnings++;
}

static int open_rig(void **state)
{
    (void)state;
    memset(&rig, 0, sizeof rig);
    fs_device *gpu = NULL;
    assert_ok(fs_device_open(FS_BACKEND_CPU, &gpu, &test_error));
    assert_ok(fs_device_open_for_solvers(FS_BACKEND_AUTO, &rig.device, &test_error));
    rig.working = *gpu;
    gpu->run = run_until_broken;
    gpu->close = count_closing;
    strcpy(gpu->name, "stand-in");
    rig.device->backend = (fs_backend){FS_BACKEND_AUTO, FS_GPU_TRIED, .gpu = gpu};
    fs_device_listen(rig.device, (fs_listener){.warning = count_warning});
    return 0;
}

static int close_rig(void **state)
{
    (void)state;
    fs_device_close(rig.device);
    assert_int_equal(rig.closings, 1);
    return 0;
}

// Of -u'' between held ends. A share of the rows asks for the GPU at any size.
static fs_linear_solver *new_solver(void)
{
    int32_t start[ROWS + 1] = {0}, columns[3 * ROWS];
    double values[3 * ROWS];
    for (int i = 0, k = 0; i < ROWS; start[++i] = k)
        for (int j = FS_MAX(i - 1, 0); j <= FS_MIN(i + 1, ROWS - 1); j++)
            columns[k] = j, values[k++] = i == j ? 2 : -1;
    const fs_solver_options options = {1e-9, FS_SOLVER_ITERATIVE, .cpu_share = 0.5};
    fs_linear_solver *solver = NULL;
    assert_ok(fs_linear_solver_new(rig.device, &(fs_csr){ROWS, ROWS, start, columns, values},
                                   &options, &solver, &test_error));
    return solver;
}

static void assert_solves_on(fs_linear_solver *solver, const char *backend)
{
    double x[ROWS];
    for (int i = 0; i < ROWS; i++)
        x[i] = 2;
    assert_ok(fs_linear_solve(solver, x, x, &test_error));
    for (int i = 0; i < ROWS; i++)
        assert_near(x[i], (i + 1) * (ROWS - i), 1e-6);
    assert_string_equal(fs_linear_solver_report(solver).backend, backend);
}

static void the_last_solver_to_leave_closes_the_gpu(void **state)
{
    (void)state;
    fs_linear_solver *first = new_solver(), *second = new_solver();
    assert_solves_on(first, "gl");
    assert_solves_on(second, "gl");
    const fs_solve_report earlier = fs_linear_solver_report(first);
    rig.is_broken = true;
    assert_solves_on(first, "cpu");
    assert_int_equal(rig.closings, 0);
    assert_solves_on(second, "cpu");
    assert_int_equal(rig.closings, 1);
    assert_solves_on(first, "cpu");
    assert_int_equal(rig.warnings, 2);
    assert_string_equal(earlier.device, "stand-in");
    fs_linear_solver_free(first);
    fs_linear_solver_free(second);
}

static void a_solver_that_fails_in_its_set_up_leaves_the_gpu_to_another(void **state)
{
    (void)state;
    fs_linear_solver *first = new_solver();
    rig.is_broken = true;
    fs_linear_solver *second = new_solver();
    rig.is_broken = false;
    assert_solves_on(second, "cpu");
    fs_linear_solver_free(second);
    assert_solves_on(first, "gl");
    assert_int_equal(rig.warnings, 1);
    fs_linear_solver_free(first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_last_solver_to_leave_closes_the_gpu, open_rig,
                                        close_rig),
        cmocka_unit_test_setup_teardown(a_solver_that_fails_in_its_set_up_leaves_the_gpu_to_another,
                                        open_rig, close_rig),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
