// The constraint map must allow exactly the displacements that the supports and relations allow.
#include "solver/constraints/elimination.h"
#include "solver/constraints/mechanism.h"
#include "solver/model/building.h"
#include "solver/model/constrained_node.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/testing.h"

enum { NODES = 27, RELATIONS = 14, SUPPORTS = 8, MASTERS = 4 };

static fs_mesh mesh;
static fs_model model;
static fs_step step;
static fs_warnings warnings;
static const fs_entry FIRST = {{"test", 1}, "first"}, SECOND = {{"test", 2}, "second"};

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

static fs_status build_part(fs_description *description)
{
    static fs_material_entry material = {{.name = "steel"}, 200, 0.3};
    description->material_count = 1;
    description->materials = &material;
    fs_pool_release(&step.pool);
    fs_pool_release(&model.pool);
    model = (fs_model){0};
    FS_TRY(fs_build_model(description, &mesh, &model, &warnings, &test_error));
    return fs_begin_step(&model, &step, &test_error);
}

static fs_vector3 random_vector(uint64_t *seed)
{
    const double x = random_uniform(seed), y = random_uniform(seed), z = random_uniform(seed);
    return (fs_vector3){2 * x - 1, 2 * y - 1, 2 * z - 1};
}

// Masters have lower numbers than their node, so there are chains and repeats but no cycle.
static void add_random_relation(uint64_t *seed)
{
    fs_index *masters = FS_NEW(&model.pool, fs_index, MASTERS);
    double *weights = FS_NEW(&model.pool, double, 9 * MASTERS);
    const fs_index node = 12 + (fs_index)(random_uniform(seed) * (NODES - 12));
    for (int j = 0; j < MASTERS; j++)
        masters[j] = j * (node / MASTERS) + (fs_index)(random_uniform(seed) * 3);
    for (int k = 0; k < 9 * MASTERS; k++)
        weights[k] = random_uniform(seed) - 0.3;
    fs_relation relation = {
        "tie", &FIRST, node, .master_count = MASTERS, .masters = masters, .weights = weights};
    relation.has_blocks = random_uniform(seed) < 0.5;
    relation.yields = random_uniform(seed) < 0.5;
    if (random_uniform(seed) < 0.3)
        relation.direction = fs_unit(random_vector(seed));
    assert_ok(fs_add_relation(model.equations, relation, &test_error));
}

// u = (I + links) F v + g for a random v.
static void displace(uint64_t *seed, fs_vector3 displacements[NODES])
{
    fs_vector3 free[NODES];
    for (fs_index node = 0; node < NODES; node++) {
        const fs_constrained_node *constrained =
            fs_find_constrained(step.constrained, step.constrained_count, node);
        free[node] = fs_free_part(constrained ? constrained : &(fs_constrained_node){0},
                                  random_vector(seed));
        displacements[node] = free[node];
        for (int d = 0; constrained && d < constrained->count; d++)
            displacements[node] = fs_add_scaled(displacements[node], constrained->values[d],
                                                constrained->directions[d]);
    }
    fs_block_matrix_accumulate(&step.mpc, 1, &free->x, &displacements->x);
}

// Returns the number of conditions.
static int assert_relations_hold(const fs_vector3 displacements[NODES])
{
    int condition_count = 0;
    for (int i = 0; i < RELATIONS; i++) {
        const fs_relation *relation = &model.equations->relations.items[i];
        fs_vector3 directions[3];
        const int count = fs_relation_directions(&step, relation, directions);
        for (int d = 0; d < count; d++, condition_count++) {
            double sum = 0;
            for (int j = 0; j < MASTERS; j++)
                sum += fs_dot(fs_master_coefficient(relation, j, directions[d]),
                              displacements[relation->masters[j]]);
            assert_near(fs_dot(directions[d], displacements[relation->node]), sum, 1e-9);
        }
    }
    return condition_count;
}

static void random_chains_are_resolved_for_any_values(void **state)
{
    (void)state;
    make_box(&mesh, (box_shape){{2, 2, 2}, {1, 1, 1}}, 1);
    for (uint64_t trial = 1; trial <= 200; trial++) {
        uint64_t seed = trial;
        fs_place places[SUPPORTS];
        fs_support_entry supports[SUPPORTS];
        fs_description description = {.support_count = SUPPORTS, .supports = supports};
        assert_ok(build_part(&description));
        for (int i = 0; i < RELATIONS; i++)
            add_random_relation(&seed);
        for (int i = 0; i < SUPPORTS; i++) {
            places[i] = (fs_place){.is_near = true, .near = mesh.positions[3 * i + 4]};
            supports[i] = (fs_support_entry){
                {.name = "held", .region = {1, &places[i]}}, 1, {fs_unit(random_vector(&seed))}};
        }
        const double *first_mpc = NULL;
        for (int load_case = 0; load_case < 2; load_case++) {
            for (int i = 0; i < SUPPORTS; i++)
                supports[i].values[0] = random_uniform(&seed);
            assert_ok(fs_apply_supports(&description, &step, &warnings, &test_error));
            assert_true(load_case == 0 || step.mpc.values == first_mpc);
            first_mpc = step.mpc.values;

            fs_vector3 displacements[NODES];
            displace(&seed, displacements);
            for (int i = 0; i < SUPPORTS; i++)
                assert_near(fs_dot(supports[i].directions[0], displacements[3 * i + 4]),
                            supports[i].values[0], 1e-9);
            // Random conditions are independent, so each takes one direction and no more.
            int constrained_count = 0;
            for (fs_index i = 0; i < step.constrained_count; i++)
                constrained_count += step.constrained[i].count;
            assert_int_equal(constrained_count, SUPPORTS + assert_relations_hold(displacements));
        }
    }
}

static void follow(const fs_entry *entry, fs_index node, const fs_index *master)
{
    static const double ONE = 1;
    assert_ok(fs_add_relation(
        model.equations,
        (fs_relation){"tie", entry, node, .master_count = 1, .masters = master, .weights = &ONE},
        &test_error));
}

static void repeats_are_dropped_and_cycles_refused(void **state)
{
    (void)state;
    static const fs_index nodes[] = {0, 1, 2};
    fs_description description = {0};
    make_box(&mesh, (box_shape){{2, 2, 2}, {1, 1, 1}}, 1);
    for (int closes = 0; closes < 2; closes++) {
        assert_ok(build_part(&description));
        follow(&FIRST, 2, &nodes[1]);
        follow(&FIRST, 1, &nodes[0]);
        follow(&SECOND, closes ? 0 : 2, &nodes[closes ? 2 : 0]);
        assert_int_equal(fs_apply_supports(&description, &step, &warnings, &test_error),
                         closes ? FS_BAD_INPUT : FS_OK);
        assert_int_equal(step.constrained_count, closes ? 0 : 2);
    }
    assert_message("\"first\"");
    assert_message("\"second\"");
    assert_message("same faces, or else keep their selections apart");
}

static void every_failed_allocation_is_reported(void **state)
{
    (void)state;
    make_box(&mesh, (box_shape){{2, 1, 1}, {2, 1, 1}}, 2);
    fs_place places[] = {{.group = "xmin"}, {.group = "xmax"}, {.group = "ymin"}, {.group = "end"}};
    fs_coupling_entry couplings[] = {{{.name = "start", .region = {1, &places[0]}},
                                      true,
                                      {.components = FS_ALL_COMPONENTS},
                                      .makes_point = true},
                                     {{.name = "end", .region = {1, &places[1]}},
                                      false,
                                      {.components = FS_ALL_COMPONENTS},
                                      .makes_point = true}};
    fs_support_entry supports[] = {
        {{.name = "slide", .region = {1, &places[2]}}, 1, .kind = FS_SUPPORT_SLIDING},
        {{.name = "bed", .region = {1, &places[2]}},
         .kind = FS_SUPPORT_FOUNDATION,
         .tangential_stiffness = 1},
        {{.name = "end", .region = {1, &places[3]}}, 1, {{1, 0, 0}}, {0.1}}};
    fs_description description = {
        .support_count = 3, .supports = supports, .coupling_count = 2, .couplings = couplings};
    fs_status status = FS_MACHINE_FAILED;
    for (long count = 0; status == FS_MACHINE_FAILED; count++) {
        fs_fail_allocation_after(count);
        status = build_part(&description);
        if (status == FS_OK)
            status = fs_apply_supports(&description, &step, &warnings, &test_error);
        if (status == FS_OK)
            status = fs_check_mechanisms(&step, &test_error);
    }
    fs_fail_allocation_after(-1);
    assert_ok(status);
    assert_true(step.mpc.values && step.springs.values && step.support_mpc.values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(random_chains_are_resolved_for_any_values, release_all),
        cmocka_unit_test_teardown(repeats_are_dropped_and_cycles_refused, release_all),
        cmocka_unit_test_teardown(every_failed_allocation_is_reported, release_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
