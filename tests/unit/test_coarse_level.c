// Assembled matrices and the coarse level, on straight, curved and stretched meshes.
#include "solver/fem/assembly.h"
#include "solver/fem/coarse_level.h"
#include "solver/fem/term_sets.h"
#include "tests/unit/support/matrices.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/models.h"

enum { TET10, CURVED_TET10, GRID, BENT_HEX8, STRETCHED_HEX8, BENT_HEX20, KINDS };

static struct {
    fs_mesh mesh;
    fs_step step;
    fs_terms terms;
    fs_term_sets sets;
    fs_field_matrix matrix;
    fs_coarse_field level;
    size_t size, coarse_size;
} bodies[KINDS];

// Half of the box stays straight.
static fs_vector3 bend(fs_vector3 x)
{
    const double beyond = fmax(x.x - 1, 0);
    return (fs_vector3){x.x, x.y + 0.3 * beyond * beyond, x.z + 0.2 * beyond * beyond * x.y};
}

// 8 x 5 x 4 cells, on the nodes of the tetrahedral box.
static void make_bricks(fs_mesh *mesh, double height, double distortion, int order)
{
    enum { X = 8, Y = 5, Z = 4, ROW = X + 1, LAYER = ROW * (Y + 1) };
    static const int STEPS[] = {0, 1, ROW + 1, ROW};
    make_raw_box(mesh, (box_shape){{X, Y, Z}, {2, 1, height}, distortion, .seed = 1});
    mesh->group_count = 0;
    mesh->element_count = X * Y * Z;
    mesh->element_type = FS_HEX8;
    mesh->nodes_per_element = 8;
    for (int e = 0; e < X * Y * Z; e++)
        for (int a = 0; a < 8; a++)
            mesh->element_nodes[8 * e + a] =
                e % X + e / X % Y * ROW + (e / (X * Y) + a / 4) * LAYER + STEPS[a % 4];
    prepare_mesh(mesh, order);
    for (fs_index node = 0; node < mesh->node_count && distortion > 0; node++)
        mesh->positions[node] = bend(mesh->positions[node]);
    for (fs_index e = 0; e < mesh->element_count && distortion > 0; e++)
        mesh->curved[e] = true;
}

static void make_terms(const fs_step *step, fs_rank rank, fs_terms *terms)
{
    assert_ok(fs_stiffness_terms((fs_pool *)&step->pool, step,
                                 fs_elements_of_share(rank, step->model->mesh->element_count),
                                 terms, &test_error));
}

static int make_bodies(void **state)
{
    (void)state;
    const box_shape shape = {{9, 5, 5}, {2, 1, 1.5}, .distortion = 0.15, .seed = 1};
    make_box(&bodies[TET10].mesh, shape, 2);
    make_curved_box(&bodies[CURVED_TET10].mesh, shape, bend);
    make_bricks(&bodies[GRID].mesh, 1, 0, 1);
    make_bricks(&bodies[BENT_HEX8].mesh, 1, 0.1, 1);
    make_bricks(&bodies[STRETCHED_HEX8].mesh, 0.1, 0, 1);
    make_bricks(&bodies[BENT_HEX20].mesh, 1, 0.1, 2);
    for (int k = 0; k < KINDS; k++) {
        fs_step *step = &bodies[k].step;
        make_model(step, &bodies[k].mesh, (fs_material){"steel", .young = 210000, .poisson = 0.3});
        make_terms(step, (fs_rank){0, 1}, &bodies[k].terms);
        assert_ok(fs_lay_out_terms(&step->pool, &bodies[k].terms, &bodies[k].sets, &test_error));
        bodies[k].matrix = (fs_field_matrix){&bodies[k].terms, {.width = 3}};
        assert_ok(
            fs_coarse_level_create(&step->pool, &bodies[k].matrix, &bodies[k].level, &test_error));
        bodies[k].size = 3 * (size_t)step->model->mesh->node_count;
        bodies[k].coarse_size = 3 * (size_t)bodies[k].level.matrix.column_count;
    }
    return 0;
}

static int release_bodies(void **state)
{
    for (int k = 0; k < KINDS; k++) {
        fs_pool_release(&bodies[k].step.pool);
        fs_pool_release(&bodies[k].mesh.pool);
    }
    return close_devices(state);
}

static double *forces_for(int kind, const double *displacements)
{
    double *forces = FS_NEW(&test_pool, double, bodies[kind].size);
    fs_elements_multiply(bodies[kind].sets.count, bodies[kind].sets.sets, displacements, forces);
    return forces;
}

static double *interpolate(int kind, const double *coarse)
{
    double *values = FS_NEW(&test_pool, double, bodies[kind].size);
    add_product(sparse_test_matrix(bodies[kind].level.interpolation, 3, 0), coarse, values);
    return values;
}

static void the_assembled_matrix_and_its_diagonal_equal_the_operator(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int k = 0; k < KINDS; k++) {
        fs_block_matrix matrix;
        double *diagonal = FS_NEW(&test_pool, double[3], bodies[k].size);
        assert_ok(fs_assemble(&test_pool, &bodies[k].terms, NULL, &matrix, &test_error));
        assert_ok(fs_sum_diagonal_blocks(&bodies[k].terms, &bodies[k].sets, diagonal, &test_error));
        const double *u = random_numbers(&seed, bodies[k].size);
        assert_all_near(bodies[k].size, multiply_blocks(&matrix, u), forces_for(k, u), 1e-12);
        assert_all_near(3 * bodies[k].size, diagonal, fs_block_matrix_diagonal(&test_pool, &matrix),
                        1e-12);
    }
}

// Of 9 x 6 x 5 nodes. The last of an even number is kept too, and long edges keep both ends.
static void a_grid_keeps_every_other_node_along_short_edges(void **state)
{
    (void)state;
    assert_int_equal(bodies[GRID].coarse_size, 3 * 5 * 4 * 3);
    assert_int_equal(bodies[STRETCHED_HEX8].coarse_size, 3 * 9 * 6 * 3);
    assert_true(bodies[BENT_HEX8].coarse_size < bodies[BENT_HEX8].size / 3);
    assert_int_equal(bodies[BENT_HEX20].coarse_size, 3 * 9 * 6 * 5);
}

// Without their incompatible modes, cubes are a little stiffer.
static void the_coarse_matrix_has_the_energy_of_the_interpolated_field(void **state)
{
    (void)state;
    static const double MOST_EXCESS[KINDS] = {[GRID] = 0.2, [BENT_HEX8] = 0.2, [BENT_HEX20] = 0.02};
    uint64_t seed = 4;
    for (int k = 0; k < KINDS; k++) {
        const double *v = random_numbers(&seed, bodies[k].coarse_size), *u = interpolate(k, v);
        const double ratio =
            plain_dot(bodies[k].coarse_size, v, multiply_blocks(&bodies[k].level.matrix, v)) /
            plain_dot(bodies[k].size, u, forces_for(k, u));
        assert_near(ratio, 1 + (k == BENT_HEX20 ? 0 : MOST_EXCESS[k] / 2),
                    MOST_EXCESS[k] / 2 + 1e-12);
    }
}

static void rigid_motions_strain_neither_level(void **state)
{
    (void)state;
    for (int k = 0; k < KINDS; k++)
        for (int m = 0; m < FS_RIGID_MODES; m++) {
            const size_t size = bodies[k].coarse_size;
            const double *v = bodies[k].level.rigid_modes + m * size, *u = interpolate(k, v),
                         square = plain_dot(size, v, v);
            assert_near(plain_dot(size, v, multiply_blocks(&bodies[k].level.matrix, v)) / square, 0,
                        1e-10);
            assert_near(plain_dot(bodies[k].size, u, forces_for(k, u)) / square, 0, 1e-10);
        }
}

// With springs, a fixed corner, and a last node that slides while its neighbours are free.
static void check_shares(int kind)
{
    uint64_t seed = 5;
    const fs_step *step = &bodies[kind].step;
    const fs_index nodes = step->model->mesh->node_count;
    const fs_constrained_node constrained[] = {{3, 3, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
                                               {nodes - 1, 1, {{0.6, 0.8, 0}}}};
    fs_terms terms;
    fs_field_matrix a = {&terms};
    assert_ok(fs_constraint_map_create(&test_pool, 3, (fs_constraints){2, constrained}, &step->mpc,
                                       &a.constraints, &test_error));
    assert_ok(fs_block_matrix_identity(&test_pool, nodes, 3, &a.added, &test_error));
    const size_t size = bodies[kind].size;
    const double *u = random_numbers(&seed, size), *expected = NULL;
    for (int count = 1; count <= 7; count += 3) {
        double *sums = FS_NEW(&test_pool, double, 2 * size);
        for (fs_rank rank = {0, count}; rank.number < count; rank.number++) {
            fs_block_matrix matrix;
            fs_coarse_field level;
            make_terms(step, rank, &terms);
            a.omits_added = !fs_is_last_rank(rank);
            assert_ok(fs_assemble_constrained(&test_pool, &a, &matrix, &test_error));
            assert_ok(fs_coarse_level_create(&test_pool, &a, &level, &test_error));
            fs_block_matrix_accumulate(&matrix, 1, u, sums);
            fs_block_matrix_accumulate(&level.matrix, 1, u, sums + size);
        }
        expected = expected ? expected : sums;
        assert_all_near(2 * size, sums, expected, 1e-11);
    }
}

static void the_shares_of_any_number_of_ranks_sum_to_the_whole(void **state)
{
    (void)state;
    check_shares(CURVED_TET10);
    check_shares(BENT_HEX8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_HOST(the_assembled_matrix_and_its_diagonal_equal_the_operator),
        ON_HOST(a_grid_keeps_every_other_node_along_short_edges),
        ON_HOST(the_coarse_matrix_has_the_energy_of_the_interpolated_field),
        ON_HOST(rigid_motions_strain_neither_level),
        ON_HOST(the_shares_of_any_number_of_ranks_sum_to_the_whole),
    };
    return cmocka_run_group_tests(tests, make_bodies, release_bodies);
}
