// What a case file is translated into. The system tests cover the messages for wrong ones.
#include "io/case/case.h"
#include "tests/unit/support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char path[] = "/tmp/fesolve-case-XXXXXX";
static fs_case input;
static fs_warnings warnings;

static int create_file(void **state)
{
    (void)state;
    return close(mkstemp(path));
}

static int remove_file(void **state)
{
    (void)state;
    fs_pool_release(&input.pool);
    fs_pool_release(&warnings.pool);
    return remove(path);
}

// The text starts on line 2, after a mesh and a material.
static fs_status read_case(const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "mesh = \"a/b.msh\"; materials = ({ young = 1; poisson = 0; });\n%s", text);
    assert_int_equal(fclose(file), 0);
    fs_pool_release(&input.pool);
    input = (fs_case){0};
    return fs_case_read(path, &input, &warnings, &test_error);
}

static void assert_vector(fs_vector3 found, double x, double y, double z)
{
    assert_near(found.x, x, 0);
    assert_near(found.y, y, 0);
    assert_near(found.z, z, 0);
}

static void defaults_are_filled_in(void **state)
{
    (void)state;
    assert_ok(read_case(""));
    assert_string_equal(input.mesh_path, "/tmp/a/b.msh");
    assert_int_equal(input.order, 2);
    assert_near(input.description.solver_tolerance, 1e-6, 0);
    assert_null(input.description.units);
    assert_int_equal(input.description.support_count, 0);
}

static void every_spelling_of_a_number_keeps_its_value(void **state)
{
    (void)state;
    assert_ok(read_case("probes = ({ at = [210000000000, 0.5, -1000] },"
                        "{ at = (0xFFFFFFFFF, 5000000000L, 7LL) }, { at = (.5, +5., 010) },"
                        "{ at = (99999999999999999999999, 1E3, -2.5e-120) });"));
    const fs_probe_entry *probes = input.description.probes;
    assert_vector(probes[0].position, 2.1e11, 0.5, -1000);
    assert_vector(probes[1].position, 68719476735.0, 5e9, 7);
    assert_vector(probes[2].position, 0.5, 5, 10);
    assert_vector(probes[3].position, 1e23, 1000, -2.5e-120);
}

static void random_numbers_keep_every_digit(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 100; trial++) {
        const double value = (random_uniform(&seed) - 0.5) * pow(10, 2 * trial - 100);
        char text[512];
        snprintf(text, sizeof text, "probes = { at = (%.17g, %.17E, %.0f) }", value, value, value);
        assert_ok(read_case(text));
        assert_vector(input.description.probes[0].position, value, value, rint(value));
    }
}

static void text_is_left_alone(void **state)
{
    (void)state;
    assert_ok(read_case("probes = ({ at = (0,0,0); /* \" */ # it's [1\n"
                        "name = \"[12] # // /* @include \\\"é\\\" \\\\\" \"0x1L\" });"));
    assert_string_equal(input.description.probes[0].name, "[12] # // /* @include \"é\" \\0x1L");
}

static void every_kind_of_place_is_read(void **state)
{
    (void)state;
    assert_ok(read_case("supports = ({ on = (\"a\"\n,"
                        "{ y = 2; within = 0.1; material = 7; group = \"b\" },\n"
                        "{ box = ((1,2,3), [4,5,6]); near = (7,8,9); face_at = (3,2,1) },"
                        "{ sphere = { centre = (1,2,3); radius = 4 } },"
                        "{ sphere = { radius = 4; center = (1,2,3) } }, { sphere = ((1,2,3), 4) },"
                        "{ cylinder = { radius = 7; from = (1,2,3); to = (4,5,6) } },"
                        "{ cylinder = ((1,2,3), (4,5,6), 7) }) });"));
    const fs_place *places = input.description.supports[0].entry.region.places;
    assert_string_equal(places[0].group, "a");
    assert_string_equal(places[1].group, "b");
    for (int i = 0; i < 3; i++) {
        assert_int_equal(places[i].where.line, 2 + i);
        assert_int_equal(places[1].on_plane[i], i == 1);
        assert_true(places[3 + i].in_sphere && places[3 + i].sphere_radius == 4);
        assert_vector(places[3 + i].sphere_centre, 1, 2, 3);
    }
    assert_true(places[1].plane[1] == 2 && places[1].within == 0.1);
    assert_true(places[1].has_material && places[1].material == 7);
    assert_true(places[2].in_box && places[2].is_near && places[2].on_face_at);
    assert_vector(places[2].box[1], 4, 5, 6);
    assert_vector(places[2].near, 7, 8, 9);
    assert_vector(places[2].face_at, 3, 2, 1);
    for (int i = 6; i < 8; i++) {
        assert_true(places[i].in_cylinder && places[i].cylinder_radius == 7);
        assert_vector(places[i].cylinder_ends[0], 1, 2, 3);
        assert_vector(places[i].cylinder_ends[1], 4, 5, 6);
    }
}

static void supports_get_distinct_names(void **state)
{
    (void)state;
    assert_ok(read_case("supports = ({ on = \"a\" }, { on = \"a\" }, { on = { x = 0 } },"
                        "{ on = \"b\" }, { name = \"b\"; on = \"c\" }, { on = (\"a\", \"c\") },"
                        "{ name = \"support_6\"; on = \"a\" });"));
    const char *const expected[] = {"a", "a_2",         "support_3", "b_4",
                                    "b", "support_6_6", "support_6"};
    for (int i = 0; i < 7; i++)
        assert_string_equal(input.description.supports[i].entry.name, expected[i]);
}

static void every_failed_allocation_is_reported(void **state)
{
    (void)state;
    fs_status status = FS_MACHINE_FAILED;
    for (long count = 0; status == FS_MACHINE_FAILED; count++) {
        fs_fail_allocation_after(count);
        status = read_case("units = \"m-kg-s\"; supports = ({ on = \"a\"; fix = \"x\" });"
                           "loads = ({ on = { x = 1 }; pressure = 2 });");
    }
    fs_fail_allocation_after(-1);
    assert_ok(status);
    assert_string_equal(input.description.loads[0].entry.name, "load_1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_filled_in),
        cmocka_unit_test(every_spelling_of_a_number_keeps_its_value),
        cmocka_unit_test(random_numbers_keep_every_digit),
        cmocka_unit_test(text_is_left_alone),
        cmocka_unit_test(every_kind_of_place_is_read),
        cmocka_unit_test(supports_get_distinct_names),
        cmocka_unit_test(every_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, create_file, remove_file);
}
