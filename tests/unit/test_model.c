// Building a model from a description: nodal loads, held directions, singularities.
#include "solver/model/description.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/testing.h"

#include <omp.h>
#include <string.h>

static const box_shape BOX = {.cells = {3, 2, 2}, .size = {6, 4, 2}, .distortion = 0.2, .seed = 5};
static const double DENSITY = 3;

static fs_mesh mesh;
static fs_model model;
static fs_step step;
static fs_warnings warnings;

static int release_all(void **state)
{
    (void)state;
    fs_pool_release(&mesh.pool);
    fs_pool_release(&step.pool);
    fs_pool_release(&model.pool);
    fs_pool_release(&warnings.pool);
    mesh = (fs_mesh){0};
    warnings = (fs_warnings){0};
    return 0;
}

static fs_entry entry(const char *name, fs_place *place)
{
    return (fs_entry){.where = {"test", 1}, .name = name, .region = {place ? 1 : 0, place}};
}

static fs_status build(fs_description description)
{
    fs_material_entry material = {entry("steel", NULL), 200, 0.3, DENSITY, true};
    description.material_count = 1;
    description.materials = &material;
    fs_pool_release(&step.pool);
    fs_pool_release(&model.pool);
    model = (fs_model){0};
    FS_TRY(fs_build_model(&description, &mesh, &model, &warnings, &test_error));
    FS_TRY(fs_build_supports(&description, &model, &step, &warnings, &test_error));
    return fs_apply_loads(&description, &step, &warnings, &test_error);
}

static void apply(fs_place *place, fs_load_kind kind, fs_vector3 vector, double pressure)
{
    fs_load_entry load = {entry("load", place), kind, vector, {{pressure}}};
    assert_ok(build((fs_description){.load_count = 1, .loads = &load}));
}

// The work of the nodal forces on the displacement x^power along an axis. Consistent forces give
// the exact work for every power up to the elements' order.
static double work(int axis, int power)
{
    double sum = 0;
    for (fs_index node = 0; node < mesh.node_count; node++)
        sum += fs_component(step.load_case.forces[node], axis) * pow(mesh.positions[node].x, power);
    return sum;
}

static void assert_spread_evenly_along_x(double total, int order)
{
    for (int power = 0; power <= order; power++)
        assert_near(work(2, power), total * pow(BOX.size.x, power) / (power + 1), 1e-9);
}

static void loads_do_the_exact_work(void **state)
{
    for (int order = 1; order <= 2; order++) {
        make_box(&mesh, BOX, order);
        apply(&(fs_place){.group = "ymax"}, FS_LOAD_FORCE, (fs_vector3){0, 0, 7}, 0);
        assert_spread_evenly_along_x(7, order);
        apply(&(fs_place){.on_plane = {false, true, true}}, FS_LOAD_FORCE, (fs_vector3){0, 0, 7},
              0);
        assert_spread_evenly_along_x(7, order);
        apply(&(fs_place){.group = "zmax"}, FS_LOAD_PRESSURE, (fs_vector3){0}, 2);
        assert_spread_evenly_along_x(-2 * 6 * 4, order);
        apply(&(fs_place){.group = "zmin"}, FS_LOAD_PRESSURE, (fs_vector3){0}, 2);
        assert_spread_evenly_along_x(2 * 6 * 4, order);
        apply(NULL, FS_LOAD_GRAVITY, (fs_vector3){0, 0, -10}, 0);
        assert_spread_evenly_along_x(-10 * DENSITY * 48, order);
        assert_near(model.volume, 48, 1e-12);
        assert_near(model.mass, DENSITY * 48, 1e-11);
        release_all(state);
    }
}

// A shear that keeps volumes.
static fs_vector3 bend(fs_vector3 at)
{
    return (fs_vector3){at.x, at.y, at.z + 0.05 * at.x * at.x};
}

static void curved_elements_keep_weight_and_balance_pressure(void **state)
{
    (void)state;
    make_curved_box(&mesh, BOX, bend);
    apply(NULL, FS_LOAD_GRAVITY, (fs_vector3){0, 0, -10}, 0);
    assert_spread_evenly_along_x(-10 * DENSITY * 48, 1);

    // By the divergence theorem, pressure all round does the work -p V on the displacement x.
    apply(&(fs_place){.group = "body"}, FS_LOAD_PRESSURE, (fs_vector3){0}, 2);
    for (int axis = 0; axis < 3; axis++)
        assert_near(work(axis, 0), 0, 1e-11);
    assert_near(work(0, 1), -2 * 48, 1e-10);
}

static void loads_and_mass_ignore_the_thread_count(void **state)
{
    (void)state;
    make_box(&mesh, (box_shape){{14, 12, 10}, {6, 4, 2}, 0.2, 1}, 2);
    fs_load_entry loads[] = {
        {entry("weight", NULL), FS_LOAD_GRAVITY, {1, 2, 3}},
        {entry("skin", &(fs_place){.group = "body"}), FS_LOAD_FORCE, {3, 1, 2}}};
    FS_SCRATCH(scratch);
    fs_vector3 *first = FS_NEW(&scratch, fs_vector3, mesh.node_count);
    const int threads = omp_get_max_threads();

    omp_set_num_threads(1);
    assert_ok(build((fs_description){.load_count = 2, .loads = loads}));
    memcpy(first, step.load_case.forces, mesh.node_count * sizeof *first);
    const double mass = model.mass;
    omp_set_num_threads(threads);
    assert_ok(build((fs_description){.load_count = 2, .loads = loads}));
    assert_memory_equal(first, step.load_case.forces, mesh.node_count * sizeof *first);
    assert_near(model.mass, mass, 0);
    // Weight and force both act at the box's centre, x = 3.
    assert_near(work(2, 0), 3 * DENSITY * 48 + 2, 1e-9);
    assert_near(work(2, 1), 3 * (3 * DENSITY * 48 + 2), 1e-9);
}

static void skew_directions_become_orthonormal(void **state)
{
    (void)state;
    make_box(&mesh, BOX, 2);
    fs_place corner = {.is_near = true};
    const fs_vector3 skew = {0.6, 0.8, 0};
    // The first two settle u = (1, 2, free), which the third repeats.
    fs_support_entry supports[] = {{entry("skew", &corner), 1, {skew}, {2.2}},
                                   {entry("x", &corner), 1, {fs_axis(0)}, {1}},
                                   {entry("y", &corner), 1, {fs_axis(1)}, {2}}};
    assert_ok(build((fs_description){.support_count = 3, .supports = supports}));
    const fs_constrained_node *constrained = step.constrained;
    assert_int_equal(step.constrained_count, 1);
    assert_int_equal(constrained->count, 2);
    assert_int_equal(constrained->supports[0], 0);
    assert_int_equal(constrained->supports[1], 1);
    assert_near(fs_dot(constrained->directions[0], constrained->directions[1]), 0, 1e-15);
    assert_near(fs_length(constrained->directions[1]), 1, 1e-15);
    const fs_vector3 moved =
        fs_add_scaled(fs_scale(constrained->values[0], constrained->directions[0]),
                      constrained->values[1], constrained->directions[1]);
    assert_near(fs_length(fs_subtract(moved, (fs_vector3){1, 2, 0})), 0, 1e-14);

    supports[2].values[0] = 2.001;
    assert_int_equal(build((fs_description){.support_count = 3, .supports = supports}),
                     FS_BAD_INPUT);
    assert_non_null(strstr(test_error.message, "\"skew\""));
    assert_non_null(strstr(test_error.message, "\"y\""));
}

static void only_clamps_points_and_lines_are_singular(void **state)
{
    (void)state;
    make_box(&mesh, BOX, 2);
    fs_support_entry supports[] = {
        {entry("clamp", &(fs_place){.group = "xmin"}), 1, {fs_axis(2)}, {0}},
        {entry("symmetry", &(fs_place){.group = "ymin"}), 1, {fs_axis(1)}, {0}},
        {entry("plane strain", &(fs_place){.group = "body"}), 1, {fs_axis(0)}, {0}},
        {entry("pin", &(fs_place){.is_near = true, .near = {6, 4, 0}}), 1, {fs_axis(2)}, {0}}};
    fs_place line = {.on_plane = {true, false, true}, .plane = {6, 0, 2}};
    fs_load_entry loads[] = {
        {entry("line", &line), FS_LOAD_FORCE, {1, 0, 0}},
        {entry("face", &(fs_place){.group = "zmax"}), FS_LOAD_FORCE, {1, 0, 0}}};
    assert_ok(build((fs_description){
        .support_count = 4, .supports = supports, .load_count = 2, .loads = loads}));
    for (fs_index node = 0; node < mesh.node_count; node++) {
        const fs_vector3 at = mesh.positions[node];
        const fs_singularity expected = at.x == 0                             ? FS_AT_CLAMP
                                        : at.x == 6 && at.y == 4 && at.z == 0 ? FS_AT_POINT_SUPPORT
                                        : at.x == 6 && at.z == 2              ? FS_AT_POINT_LOAD
                                                                              : FS_SMOOTH;
        assert_int_equal(step.singularities[node], expected);
    }
}

static void every_failed_allocation_is_reported(void **state)
{
    (void)state;
    make_box(&mesh, BOX, 2);
    fs_support_entry support = {entry("held", &(fs_place){.group = "xmin"}), 1, {fs_axis(0)}, {0}};
    fs_load_entry loads[] = {
        {entry("weight", NULL), FS_LOAD_GRAVITY, {0, 0, 1}},
        {entry("push", &(fs_place){.group = "xmax"}), FS_LOAD_PRESSURE, {0, 0, 0}, {{1}}}};
    fs_status status = FS_MACHINE_FAILED;
    for (long count = 0; status == FS_MACHINE_FAILED; count++) {
        fs_fail_allocation_after(count);
        status = build((fs_description){
            .support_count = 1, .supports = &support, .load_count = 2, .loads = loads});
    }
    fs_fail_allocation_after(-1);
    assert_ok(status);
    assert_near(work(0, 0), -4 * 2, 1e-12);
    assert_near(work(2, 0), DENSITY * 48, 1e-10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(loads_do_the_exact_work, release_all),
        cmocka_unit_test_teardown(curved_elements_keep_weight_and_balance_pressure, release_all),
        cmocka_unit_test_teardown(loads_and_mass_ignore_the_thread_count, release_all),
        cmocka_unit_test_teardown(skew_directions_become_orthonormal, release_all),
        cmocka_unit_test_teardown(only_clamps_points_and_lines_are_singular, release_all),
        cmocka_unit_test_teardown(every_failed_allocation_is_reported, release_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
