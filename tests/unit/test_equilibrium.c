// A bar in a skew position, stretched between rollers, with every solver and failing machinery.
#include "solver/analysis/equilibrium.h"
#include "sparse/core/device.h"
#include "tests/unit/support/devices.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/models.h"

#include <omp.h>

static const fs_material MATERIAL = {"steel", .young = 210000, .poisson = 0.3};
static const double STRAIN = 1e-3;
static const fs_vector3 AXES[3] = {
    {2.0 / 7, 3.0 / 7, 6.0 / 7}, {3.0 / 7, -6.0 / 7, 2.0 / 7}, {6.0 / 7, 2.0 / 7, -3.0 / 7}};

static fs_mesh mesh;
static fs_step step;
static fs_warnings warnings;
static fs_progress progress;
static fs_state solved;

static int release_bar(void **state)
{
    fs_pool_release(&warnings.pool);
    fs_pool_release(&step.pool);
    fs_pool_release(&mesh.pool);
    warnings.count = 0;
    progress = (fs_progress){0};
    return release_operands(state);
}

// The three faces at the origin slide in their planes, as far as `fixed_axes` says. The far end is
// pulled along the bar.
static void make_bar(int length, int side, int order, int fixed_axes)
{
    make_raw_box(&mesh, (box_shape){{length, side, side}, {length, side, side}, 0.1, .seed = 1});
    for (fs_vector3 *x = mesh.positions; x < mesh.positions + mesh.node_count; x++)
        *x = fs_add_scaled(fs_add_scaled(fs_scale(x->x, AXES[0]), x->y, AXES[1]), x->z, AXES[2]);
    prepare_mesh(&mesh, order);
    make_model(&step, &mesh, MATERIAL);
    for (fs_index node = 0; node < mesh.node_count; node++) {
        fs_constrained_node constrained = {node};
        for (int axis = 0; axis < fixed_axes; axis++) {
            const double at = fs_dot(mesh.positions[node], AXES[axis]);
            const bool pulled = axis == 0 && at > length - 1e-6;
            if (at > 1e-6 && !pulled)
                continue;
            constrained.directions[constrained.count] = AXES[axis];
            constrained.values[constrained.count++] = pulled ? STRAIN * length : 0;
        }
        if (constrained.count > 0)
            step.constrained[step.constrained_count++] = constrained;
    }
}

static fs_status solve(fs_solver_choice solver, fs_device *device)
{
    return solve_once((fs_solver){solver, device, &progress, &warnings}, &test_pool, &step,
                      &solved);
}

static void assert_uniaxial_stress(void)
{
    const double tolerance = 3e-6 * STRAIN * fs_length(fs_subtract(mesh.upper, mesh.lower));
    for (fs_index node = 0; node < mesh.node_count; node++)
        for (int axis = 0; axis < 3; axis++)
            assert_near(fs_dot(solved.displacements[node], AXES[axis]),
                        (axis == 0 ? 1 : -MATERIAL.poisson) * STRAIN *
                            fs_dot(mesh.positions[node], AXES[axis]),
                        tolerance);
    assert_near(solved.strain_energy / (MATERIAL.young * STRAIN * STRAIN / 2 * step.model->volume),
                1, 1e-8);
    assert_true(solved.solver_error <= step.solver_tolerance);
}

static void a_set_up_serves_cases_that_hold_the_same_directions(void **state)
{
    make_bar(6, 3, 2, 3);
    fs_solver solver = {FS_SOLVER_ITERATIVE, *state, &progress, &warnings};
    assert_ok(fs_solver_solve(&solver, &test_pool, &step, &solved, &test_error));
    const double energy = solved.strain_energy;
    fs_progress_end(&progress);
    const double set_up = progress.seconds[FS_PHASE_SETUP];

    for (fs_index h = 0; h < step.constrained_count; h++)
        step.constrained[h].values[0] *= -3;
    assert_ok(fs_solver_solve(&solver, &test_pool, &step, &solved, &test_error));
    assert_near(solved.strain_energy / energy, 9, 1e-7);
    assert_true(progress.seconds[FS_PHASE_SETUP] == set_up); // it was not entered again

    // Held across as well, the bar is stiffer.
    for (fs_constrained_node *constrained = step.constrained;
         constrained < step.constrained + step.constrained_count; constrained++)
        if (constrained->values[0] != 0)
            *constrained = (fs_constrained_node){
                constrained->node, 3, {AXES[0], AXES[1], AXES[2]}, {constrained->values[0]}};
    assert_ok(fs_solver_solve(&solver, &test_pool, &step, &solved, &test_error));
    assert_true(solved.strain_energy / energy > 9.05);
    fs_solver_release(&solver);
}

static void skew_supports_give_the_rotated_answer(void **state)
{
    fs_device *device = *state;
    for (int order = 1; order <= 2; order++) {
        make_bar(10, 4, order, 3);
        assert_ok(solve(FS_SOLVER_ITERATIVE, device));
        assert_uniaxial_stress();
        assert_string_equal(solved.solver, "iterative");
        assert_string_equal(solved.backend, device->submit ? "gl" : "cpu");
        assert_in_range(solved.iterations, 1, 40);
        assert_ok(solve(FS_SOLVER_AUTO, device));
        assert_uniaxial_stress();
#if FESOLVE_DIRECT
        assert_ok(solve(FS_SOLVER_DIRECT, device));
        assert_uniaxial_stress();
        assert_string_equal(solved.solver, "direct");
#endif
        assert_int_equal(warnings.count, 0);
        release_bar(state);
    }
}

// As a pivot that is small beside its equation leaves them.
static void held_directions_may_be_a_little_out_of_square(void **state)
{
    make_bar(2, 1, 2, 3);
    for (fs_constrained_node *constrained = step.constrained;
         constrained < step.constrained + step.constrained_count; constrained++)
        if (constrained->count == 2 && constrained->values[0] == 0)
            constrained->directions[1] =
                fs_add_scaled(constrained->directions[1], 1e-9, constrained->directions[0]);
    assert_ok(solve(FS_SOLVER_ITERATIVE, *state));
    assert_uniaxial_stress();
}

static void the_bits_are_the_same_for_any_thread_count(void **state)
{
    fs_device *device = *state;
    make_bar(12, 6, 2, 3);
    const int usual = omp_get_max_threads();
    const fs_vector3 *displacements[2];
    for (int run = 0; run < 2; run++) {
        omp_set_num_threads(1 + 2 * run);
        assert_ok(solve(FS_SOLVER_ITERATIVE, device));
        displacements[run] = solved.displacements;
    }
    omp_set_num_threads(usual);
    assert_memory_equal(displacements[0], displacements[1], mesh.node_count * sizeof(fs_vector3));
}

// Fails each allocation in turn, until a solve ends without having met the failure.
static void fail_each_allocation(fs_solver_choice solver, fs_device *device)
{
    for (long count = 0;; count++) {
        test_error.message[0] = '\0';
        fs_fail_allocation_after(count);
        const fs_status status = solve(solver, device);
        if (status != FS_OK) {
            assert_int_equal(status, FS_MACHINE_FAILED);
            assert_message("out of memory");
        } else {
            assert_uniaxial_stress();
            if (fs_fail_allocation_after(-1)) {
                assert_true(count > 10);
                fs_pool_release(&test_pool);
                return;
            }
        }
        fs_pool_release(&test_pool);
    }
}

static void any_allocation_may_fail(void **state)
{
    fs_device *device = *state;
    make_bar(2, 1, 2, 3);
    fail_each_allocation(FS_SOLVER_ITERATIVE, device);
#if FESOLVE_DIRECT
    fail_each_allocation(FS_SOLVER_DIRECT, device);
#endif
}

static void any_allocation_may_fail_in_aggregation(void **state)
{
    make_bar(8, 4, 1, 3);
    fail_each_allocation(FS_SOLVER_ITERATIVE, *state);
}

// A GPU that computes nothing, which stalls a method, and breaks from a given set-up phase on.
static int set_ups, breaking_set_up;

static void count_set_ups(void *context, fs_phase phase, int iterations, double error)
{
    (void)context, (void)iterations, (void)error;
    set_ups += phase == FS_PHASE_SETUP;
}

static fs_status run_badly(fs_device *device, const fs_pass *pass, fs_error *error)
{
    (void)device, (void)pass;
    return set_ups < breaking_set_up
               ? FS_OK
               : FS_FAIL(error, FS_MACHINE_FAILED, "the GPU fell off the bus");
}

static void do_nothing(fs_device *device)
{
    (void)device;
}

static fs_status solve_with_gpu(fs_solver_choice solver, fs_backend backend)
{
    fs_device *device = NULL;
    assert_ok(fs_device_open_for_solvers(backend.choice, &device, &test_error));
    device->backend = backend;
    const fs_status status = solve(solver, device);
    fs_device_close(device);
    return status;
}

static fs_status solve_with_bad_gpu(fs_solver_choice solver, fs_backend_choice choice, int set_up)
{
    set_ups = 0;
    breaking_set_up = set_up;
    progress.listener = count_set_ups;
    fs_device gpu = {.run = run_badly, .close = do_nothing, .name = "bad"};
    return solve_with_gpu(solver, (fs_backend){choice, FS_GPU_TRIED, .gpu = &gpu});
}

static void a_demanded_gpu_that_fails_ends_the_job(void **state)
{
    (void)state;
    make_bar(2, 1, 2, 3);
    assert_int_equal(solve_with_bad_gpu(FS_SOLVER_AUTO, FS_BACKEND_GL, 1), FS_MACHINE_FAILED);
    assert_message("fell off the bus");

    fs_backend missing = {FS_BACKEND_GL, FS_GPU_TRIED, .failure = {"there is no GPU"}};
    assert_int_equal(solve_with_gpu(FS_SOLVER_AUTO, missing), FS_MACHINE_FAILED);
    assert_message("there is no GPU");
}

static void a_gpu_that_computes_nothing_gives_no_answer(void **state)
{
    (void)state;
    make_bar(2, 1, 2, 3);
    assert_int_equal(solve_with_bad_gpu(FS_SOLVER_ITERATIVE, FS_BACKEND_GL, INT32_MAX),
                     FS_NO_ANSWER);
    assert_message("stalled");
}

// Just large enough for `auto` to want the GPU: a cell's length adds two layers of 81 nodes.
static void assert_cpu_takes_over(int set_up)
{
    make_bar(FS_FEWEST_UNKNOWNS_FOR_GPU / (3 * 2 * 81) + 1, 4, 2, 3);
    assert_ok(solve_with_bad_gpu(FS_SOLVER_ITERATIVE, FS_BACKEND_AUTO, set_up));
    assert_uniaxial_stress();
    assert_string_equal(solved.backend, "cpu");
    assert_int_equal(warnings.count, 1);
    assert_non_null(strstr(warnings.messages[0], "fell off the bus"));
}

static void the_cpu_takes_over_from_a_failing_gpu(void **state)
{
    (void)state;
    assert_cpu_takes_over(1);
}

#if FESOLVE_DIRECT
static void the_cpu_takes_over_after_the_corners_were_factored(void **state)
{
    (void)state;
    assert_cpu_takes_over(2);
}

static void the_direct_solver_finds_a_mechanism_by_itself(void **state)
{
    for (int order = 1; order <= 2; order++)
        for (int fixed_axes = 0; fixed_axes < 3; fixed_axes++) {
            make_bar(4, 2, order, fixed_axes);
            assert_int_equal(solve(FS_SOLVER_DIRECT, *state), FS_NO_ANSWER);
            assert_message("can move");
            release_bar(state);
        }
}
#endif

#define BAR_TEST(test, set_up) DEVICE_TEST(test, set_up, release_bar)

int main(void)
{
    const struct CMUnitTest tests[] = {
        BAR_TEST(skew_supports_give_the_rotated_answer, use_cpu),
        BAR_TEST(skew_supports_give_the_rotated_answer, use_gl),
        BAR_TEST(the_bits_are_the_same_for_any_thread_count, use_cpu),
        BAR_TEST(the_bits_are_the_same_for_any_thread_count, use_gl),
        BAR_TEST(a_set_up_serves_cases_that_hold_the_same_directions, use_cpu),
        BAR_TEST(held_directions_may_be_a_little_out_of_square, use_cpu),
        BAR_TEST(any_allocation_may_fail, use_cpu),
        BAR_TEST(any_allocation_may_fail, use_gl),
        BAR_TEST(any_allocation_may_fail_in_aggregation, use_cpu),
        BAR_TEST(a_demanded_gpu_that_fails_ends_the_job, use_cpu),
        BAR_TEST(a_gpu_that_computes_nothing_gives_no_answer, use_cpu),
        BAR_TEST(the_cpu_takes_over_from_a_failing_gpu, use_cpu),
#if FESOLVE_DIRECT
        BAR_TEST(the_direct_solver_finds_a_mechanism_by_itself, use_cpu),
        BAR_TEST(the_cpu_takes_over_after_the_corners_were_factored, use_cpu),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, close_devices);
}
