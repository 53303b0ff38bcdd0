// Loads, joints and supports that follow the part, at an equilibrium far from rest: the whole
// tangent against the finite difference of the residual.
#include "base/numeric/host_vector.h"
#include "io/case/case.h"
#include "solver/analysis/nonlinear/newton.h"
#include "solver/analysis/nonlinear/tangent_product.h"
#include "solver/analysis/study.h"
#include "solver/fem/tangent_term.h"
#include "tests/unit/support/devices.h"
#include "tests/unit/support/meshes.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const double TOLERANCE = 2e-4;

// A piece of a tube along z, with the bore "xmin".
static fs_vector3 bend(fs_vector3 at)
{
    return (fs_vector3){(3 + at.x) * cos(at.y), (3 + at.x) * sin(at.y), at.z};
}

static void read_case(const char *text, fs_case *input, fs_warnings *warnings)
{
    char path[] = "/tmp/fesolve-case-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    assert_non_null(file);
    fprintf(file, "mesh = \"m\"; materials = { young = 100; poisson = 0.3; density = 1; }; %s",
            text);
    assert_int_equal(fclose(file), 0);
    const fs_status status =
        fs_case_read(fs_format(&test_pool, "%s", path), input, warnings, &test_error);
    assert_int_equal(remove(path), 0);
    assert_ok(status);
}

static size_t unknowns_of(const fs_newton *newton)
{
    return 3 * (size_t)fs_model_node_count(newton->ramp.step->model);
}

// What the constraints leave of it, as they lie there. The solver stays set up for that state.
static double *residual_beside(fs_newton *newton, double distance, const fs_vector3 x[])
{
    fs_iterate *near = &newton->trial;
    near->factor = newton->start.factor;
    near->history = newton->start.history;
    fs_displace(newton->ramp.step->model, &newton->start, distance, x, near->displacements,
                near->rotations);
    fs_pool_release(&newton->state_pool);
    assert_ok(
        fs_load_iterate(&newton->state_pool, &newton->ramp, near, &newton->state, &test_error));
    newton->state.deformation.internal = newton->start.internal;
    const fs_trial trial = fs_trial_at(&newton->state.loaded);
    fs_solid_pass pass = {near->forces};
    assert_ok(fs_evaluate_solid(&trial, &pass, &test_error));
    near->sums = pass.sums;
    assert_ok(fs_linearise(&newton->linear, &newton->state, near, (fs_load_control){0}, false,
                           &test_error));
    double *residual = FS_NEW(&test_pool, double, unknowns_of(newton));
    fs_find_residual(&newton->state, near, (fs_vector3 *)residual);
    assert_ok(fs_reduce_forces(newton->linear.solver->linear, residual, &test_error));
    return residual;
}

static double miss_of(const fs_newton *newton, double *product, const double *expected)
{
    const size_t size = unknowns_of(newton);
    assert_ok(fs_reduce_forces(newton->linear.solver->linear, product, &test_error));
    fs_combine(size, product, 1, product, -1, expected);
    return fs_largest_magnitude(size, product) / fs_largest_magnitude(size, expected);
}

// Newton's form of the tangent and the given one, which modes and tests of stability take.
static void compare(fs_newton *newton, int form)
{
    const size_t size = unknowns_of(newton);
    uint64_t seed = 5;
    fs_vector3 *x = FS_NEW(&test_pool, double, size), *y = FS_NEW(&test_pool, double, size);
    residual_beside(newton, 0, x);
    for (size_t i = 0; i < size; i++)
        (&x->x)[i] = random_uniform(&seed) - 0.5;
    assert_ok(fs_solve_linearised(&newton->linear, 1e-3, x, &test_error));
    const double step = 1e-5 / fs_largest_magnitude(size, &x->x);
    double *expected = residual_beside(newton, -step, x);
    fs_combine(size, expected, 0.5 / step, expected, -0.5 / step, residual_beside(newton, step, x));

    residual_beside(newton, 0, x);
    fs_solver_multiply_elements(newton->linear.solver, size, &x->x, &y->x);
    assert_true(miss_of(newton, &y->x, expected) > 50 * TOLERANCE);
    fs_newton_problem p = {&newton->linear, &newton->state, &newton->trial,
                           .rest = FS_NEW(&test_pool, double, size)};
    for (int k = 0; k < 2; k++, p.form = form) {
        assert_ok(fs_multiply_tangent(&p, x, y, &test_error));
        assert_near(miss_of(newton, &y->x, expected), 0, TOLERANCE);
    }
}

static void check(fs_device *device, int form, const char *text)
{
    fs_case input = {0};
    fs_warnings warnings = {0};
    fs_mesh mesh = {0};
    fs_model model = {0};
    fs_study study = {0};
    read_case(text, &input, &warnings);
    make_curved_box(&mesh, (box_shape){{1, 4, 2}, {1, 1.2, 2}}, bend);
    assert_ok(fs_build_study(&input.description, &input.study, &mesh, &model, &study, &warnings,
                             &test_error));
    fs_solver solver = {FS_SOLVER_ITERATIVE, device, &(fs_progress){0}, &warnings};
    fs_newton newton = {0};
    assert_ok(fs_begin_newton(&newton, &solver, NULL, study.steps, true, &test_error));
    newton.ramp.form.steadies_rims = form == FS_FREE_RIM_FORM;
    for (int increment = 0; increment < 4; increment++) {
        fs_attempt_outcome outcome;
        assert_ok(fs_attempt_increment(&newton,
                                       &(fs_attempt){0.25, increment > 0, .tolerance = 1e-8, 10},
                                       &outcome, &test_error));
        assert_int_equal(outcome.kind, FS_CONVERGED);
        fs_accept_increment(&newton);
    }
    compare(&newton, form);
    fs_end_newton(&newton);
    fs_study_release(&study);
    fs_pool_release(&model.pool);
    fs_pool_release(&mesh.pool);
    fs_pool_release(&warnings.pool);
    fs_pool_release(&input.pool);
}

#define CLAMP "supports = { on = \"ymin\"; };"

static void pressure_within_fixed_rims(void **state)
{
    check(*state, FS_SYMMETRIC_FORM,
          "supports = { on = (\"ymin\", \"ymax\", \"zmin\", \"zmax\"); };"
          "loads = { on = \"xmin\"; pressure = 8; };");
}

static void pressure_up_to_free_rims(void **state)
{
    check(*state, FS_FREE_RIM_FORM, CLAMP "loads = { on = \"xmin\"; pressure = 0.3; };");
}

static void a_force_on_the_arm_of_a_coupling(void **state)
{
    check(*state, FS_SYMMETRIC_FORM,
          CLAMP "couplings = { name = \"arm\"; on = \"ymax\"; kind = \"rigid\"; at = (0, 5, 2); };"
                "loads = { on = \"arm\"; force = (-0.3, 1, 0.4); };");
}

static void a_spin(void **state)
{
    check(*state, FS_SYMMETRIC_FORM, CLAMP "loads = { spin = 0.3; axis = (0, 0.6, 0.8); };");
}

static void reactions_on_a_curved_support(void **state)
{
    check(*state, FS_SYMMETRIC_FORM,
          "supports = ( { on = \"ymin\"; }, { on = \"xmin\"; kind = \"cylindrical\"; fix = "
          "\"radial\"; } );"
          "loads = { on = \"xmax\"; force = (-30, -20, 2); };");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(pressure_within_fixed_rims, use_cpu),
        ON_DEVICE(pressure_up_to_free_rims, use_cpu),
        ON_DEVICE(a_force_on_the_arm_of_a_coupling, use_cpu),
        ON_DEVICE(a_spin, use_cpu),
        ON_DEVICE(reactions_on_a_curved_support, use_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, close_devices);
}
