// Assemblies of unit cubes on a lattice, joined wherever they share lattice points.
#include "solver/constraints/joints/joints.h"
#include "solver/constraints/kinematics/linkage.h"
#include "solver/constraints/mechanism.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/models.h"
#include "tests/unit/support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CUBES = 4000 };

typedef struct {
    int count;
    int cubes[MOST_CUBES][3];
    bool (*is_fixed)(fs_vector3 lattice_point);
} assembly;

typedef struct {
    double scale, degrees, distance;
    bool rounded; // to 7 digits
} placement;

static fs_status check_mechanisms(const fs_step *checked)
{
    fs_model joined = *checked->model;
    fs_step joined_step = *checked;
    joined_step.model = &joined;
    joined.pool = (fs_pool){0};
    fs_status status = fs_begin_joints(&joined, &test_error);
    if (status == FS_OK)
        status = fs_check_mechanisms(&joined_step, &test_error);
    fs_pool_release(&joined.pool);
    return status;
}

static const placement AS_BUILT = {1, 0, 0, false};

static void add_cube(assembly *parts, int x, int y, int z)
{
    memcpy(parts->cubes[parts->count++], (int[]){x, y, z}, sizeof parts->cubes[0]);
}

static fs_index node_at(fs_mesh *mesh, fs_vector3 position)
{
    for (fs_index node = mesh->node_count - 1; node >= 0; node--)
        if (mesh->positions[node].x == position.x && mesh->positions[node].y == position.y &&
            mesh->positions[node].z == position.z)
            return node;
    mesh->positions[mesh->node_count] = position;
    mesh->node_ids[mesh->node_count] = ++mesh->largest_node_id;
    return mesh->node_count++;
}

static void make_lattice_mesh(fs_mesh *mesh, const assembly *parts)
{
    fs_mesh cube = {0};
    make_raw_box(&cube, (box_shape){{1, 1, 1}, {1, 1, 1}, 0, 0});
    *mesh = (fs_mesh){.path = "lattice", .element_count = 6 * parts->count, .nodes_per_element = 4};
    mesh->positions = FS_NEW(&mesh->pool, fs_vector3, 8 * parts->count);
    mesh->node_ids = FS_NEW(&mesh->pool, int64_t, 8 * parts->count);
    mesh->element_nodes = FS_NEW(&mesh->pool, fs_index, 4 * mesh->element_count);
    mesh->element_ids = FS_NEW(&mesh->pool, int64_t, mesh->element_count);
    for (int i = 0; i < parts->count; i++) {
        const fs_vector3 origin = {parts->cubes[i][0], parts->cubes[i][1], parts->cubes[i][2]};
        fs_index nodes[8];
        for (int a = 0; a < 8; a++)
            nodes[a] = node_at(mesh, fs_add(origin, cube.positions[a]));
        for (int k = 0; k < 24; k++)
            mesh->element_nodes[24 * i + k] = nodes[cube.element_nodes[k]];
    }
    for (fs_index element = 0; element < mesh->element_count; element++)
        mesh->element_ids[element] = element + 1;
    fs_pool_release(&cube.pool);
    prepare_mesh(mesh, 2);
}

static double seven_digits(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.6e", value);
    return strtod(text, NULL);
}

static void place(fs_mesh *mesh, placement how)
{
    const fs_vector3 axis = fs_scale(1 / sqrt(14), (fs_vector3){1, 2, 3});
    const double angle = how.degrees * M_PI / 180;
    fs_vector3 lower = {INFINITY, INFINITY, INFINITY}, upper = fs_scale(-1, lower);
    for (fs_index node = 0; node < mesh->node_count; node++) {
        fs_vector3 x = mesh->positions[node];
        const fs_vector3 across = fs_cross(axis, x);
        x = fs_add_scaled(fs_add_scaled(x, sin(angle), across), 1 - cos(angle),
                          fs_cross(axis, across));
        x = fs_scale(how.scale, fs_add_scaled(x, how.distance, (fs_vector3){0.6, -0.8, 0.3}));
        if (how.rounded)
            x = (fs_vector3){seven_digits(x.x), seven_digits(x.y), seven_digits(x.z)};
        mesh->positions[node] = x;
        lower = (fs_vector3){fmin(lower.x, x.x), fmin(lower.y, x.y), fmin(lower.z, x.z)};
        upper = (fs_vector3){fmax(upper.x, x.x), fmax(upper.y, x.y), fmax(upper.z, x.z)};
    }
    mesh->lower = lower;
    mesh->upper = upper;
}

// `expected` is a part of the message, or NULL for a sound model.
static void check(const assembly *parts, placement how, const char *expected)
{
    fs_mesh mesh;
    fs_step step;
    make_lattice_mesh(&mesh, parts);
    make_model(&step, &mesh, (fs_material){"solid", 1, 0, 0});
    for (fs_index node = 0; node < mesh.node_count; node++)
        if (parts->is_fixed(mesh.positions[node]))
            fix_node(&step, node, (fs_vector3){0});
    place(&mesh, how);
    test_error.message[0] = '\0';
    const fs_status status = check_mechanisms(&step);
    if (status != (expected ? FS_NO_ANSWER : FS_OK) ||
        (expected && !strstr(test_error.message, expected)))
        fail_msg("at scale %g, %g degrees and distance %g: expected '%s', got '%s'", how.scale,
                 how.degrees, how.distance, expected ? expected : "", test_error.message);
    fs_pool_release(&step.pool);
    fs_pool_release(&mesh.pool);
}

static void check_anywhere(const assembly *parts, const char *expected)
{
    const placement placements[] = {AS_BUILT,           {1e-9, 30, 0, false},
                                    {1e9, 77, 0, true}, {1, 30, 1e7, false},
                                    {1, 30, 0, true},   {1e-3, 130, 2000, true}};
    for (size_t i = 0; i < sizeof placements / sizeof *placements; i++)
        check(parts, placements[i], expected);
}

static bool on_floor(fs_vector3 p)
{
    return p.z == 0;
}

static bool on_x_axis(fs_vector3 p)
{
    return p.y == 0 && p.z == 0;
}

static void hinges_and_ball_joints_are_free(void **state)
{
    (void)state;
    const assembly hinged = {2, {{0, 0, 0}, {1, 0, 1}}, on_floor};
    check_anywhere(&hinged, "It has 1 free motion.");
    check(&hinged, AS_BUILT, "body 2 (6 elements, near (1.5, 0.5, 1.5)) can turn about the line");
    check(&hinged, AS_BUILT, ", 1) along (0, 1, 0)");
    check_anywhere(&(assembly){2, {{0, 0, 0}, {1, 1, 1}}, on_floor}, "It has 3 free motions.");
    check_anywhere(&(assembly){2, {{0, 0, 0}, {0, 0, 2}}, on_floor}, "It has 6 free motions.");
}

static void chains_and_four_bar_linkages_are_free(void **state)
{
    (void)state;
    assembly chain = {4, {{0, 0, 0}, {1, 0, 1}, {2, 0, 2}, {3, 0, 1}}, on_floor};
    check_anywhere(&chain, "it has 3 free motions.");
    add_cube(&chain, 4, 0, 0);
    check_anywhere(&chain, "it has 1 free motion.");
}

static bool on_floor_or_wall(fs_vector3 p)
{
    return p.z == 0 || p.x == 4;
}

static void an_arch_stands_unless_its_hinges_are_in_line(void **state)
{
    (void)state;
    check_anywhere(&(assembly){4, {{0, 0, 0}, {1, 0, 1}, {2, 0, 2}, {3, 0, 1}}, on_floor_or_wall},
                   NULL);
    check_anywhere(&(assembly){4, {{0, 0, 0}, {1, 0, 1}, {2, 0, 2}, {3, 0, 3}}, on_floor_or_wall},
                   "it has 1 free motion.");
}

static void a_slender_column_stands_on_its_end_but_not_on_its_edge(void **state)
{
    (void)state;
    assembly column = {.is_fixed = on_floor};
    for (int z = 0; z < 1000; z++)
        add_cube(&column, 0, 0, z);
    check_anywhere(&column, NULL);
    column.is_fixed = on_x_axis;
    check_anywhere(&column, "It has 1 free motion.");
    check(&column, AS_BUILT, "body 1 (6,000 elements, near (0.5, 0.5, 500))");
}

static void add_checkers(assembly *parts, int side)
{
    for (int i = 0; i < side * side * side; i++) {
        const int x = i % side, y = i / side % side, z = i / side / side;
        if ((x + y + z) % 2 == 0)
            add_cube(parts, x, y, z);
    }
}

static void thousands_of_hinged_cubes_are_fixed_layer_by_layer(void **state)
{
    (void)state;
    assembly checkers = {.is_fixed = on_floor};
    add_checkers(&checkers, 16);
    check(&checkers, (placement){1, 30, 0, true}, NULL);
    add_cube(&checkers, -1, -1, 13);
    check(&checkers, AS_BUILT, "body 2049 ");
}

// An L-shaped piece and a cube above or below its crook share two edges.
static void pieces_that_brace_each_other_move_as_one(void **state)
{
    (void)state;
    assembly stack = {.is_fixed = on_x_axis};
    for (int z = 0; z < 4 * FS_MAX_LINKAGE_PARTS; z += 2) {
        add_cube(&stack, 0, 0, z);
        add_cube(&stack, 1, 0, z);
        add_cube(&stack, 0, 1, z);
        add_cube(&stack, 1, 1, z + 1);
    }
    check_anywhere(&stack, "It has 1 free motion.");
}

static void a_long_chain_is_a_mechanism(void **state)
{
    (void)state;
    assembly chain = {.is_fixed = on_floor};
    for (int i = 0; i < 1000; i++)
        add_cube(&chain, i, 0, i);
    check(&chain, AS_BUILT, "at least 100 free motions");
}

// No two cubes of a chequered lattice brace each other, though any three around a corner do.
static void a_lattice_past_the_limit_is_refused(void **state)
{
    (void)state;
    assembly checkers = {.is_fixed = on_x_axis};
    add_checkers(&checkers, 4);
    check(&checkers, AS_BUILT, "it has 1 free motion.");
    checkers.count = 0;
    add_checkers(&checkers, 8);
    check(&checkers, AS_BUILT, "one of 256 parts");
}

static void every_failed_allocation_is_reported(void **state)
{
    (void)state;
    fs_mesh mesh;
    fs_step step;
    make_lattice_mesh(&mesh, &(assembly){4, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 1}}, NULL});
    make_model(&step, &mesh, (fs_material){"solid", 1, 0, 0});
    fs_status status = FS_MACHINE_FAILED;
    for (long allowed = 0; status == FS_MACHINE_FAILED; allowed++) {
        fs_fail_allocation_after(allowed);
        status = check_mechanisms(&step);
    }
    fs_fail_allocation_after(-1);
    assert_non_null(strstr(test_error.message, "It has 6 free motions."));
    fs_pool_release(&step.pool);
    fs_pool_release(&mesh.pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hinges_and_ball_joints_are_free),
        cmocka_unit_test(chains_and_four_bar_linkages_are_free),
        cmocka_unit_test(an_arch_stands_unless_its_hinges_are_in_line),
        cmocka_unit_test(a_slender_column_stands_on_its_end_but_not_on_its_edge),
        cmocka_unit_test(thousands_of_hinged_cubes_are_fixed_layer_by_layer),
        cmocka_unit_test(pieces_that_brace_each_other_move_as_one),
        cmocka_unit_test(a_long_chain_is_a_mechanism),
        cmocka_unit_test(a_lattice_past_the_limit_is_refused),
        cmocka_unit_test(every_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
