// The element operator, the assembled matrix and the corner level, on straight and curved meshes.
#include "solver/fem/assembly.h"
#include "solver/fem/corner_level.h"
#include "solver/fem/elastic_operator.h"
#include "tests/unit/support/matrices.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/models.h"

static const fs_material MATERIAL = {"steel", .young = 210000, .poisson = 0.3};

enum { LINEAR, QUADRATIC, CURVED, KINDS };

static struct {
    fs_mesh mesh;
    fs_model model;
    fs_stiffness stiffness;
    size_t size;
} bodies[KINDS];

// Half of the box stays straight.
static fs_vector3 bend(fs_vector3 x)
{
    const double beyond = fmax(x.x - 1, 0);
    return (fs_vector3){x.x, x.y + 0.3 * beyond * beyond, x.z + 0.2 * beyond * beyond * x.y};
}

static int make_bodies(void **state)
{
    (void)state;
    const box_shape shape = {{9, 5, 5}, {2, 1, 1.5}, .distortion = 0.15, .seed = 1};
    make_box(&bodies[LINEAR].mesh, shape, 1);
    make_box(&bodies[QUADRATIC].mesh, shape, 2);
    make_curved_box(&bodies[CURVED].mesh, shape, bend);
    for (int k = 0; k < KINDS; k++) {
        make_model(&bodies[k].model, &bodies[k].mesh, MATERIAL);
        assert_ok(fs_stiffness_create(&bodies[k].model.pool, &bodies[k].model, &bodies[k].stiffness,
                                      &test_error));
        bodies[k].size = 3 * (size_t)bodies[k].mesh.node_count;
    }
    return 0;
}

static int release_bodies(void **state)
{
    for (int k = 0; k < KINDS; k++) {
        fs_pool_release(&bodies[k].model.pool);
        fs_pool_release(&bodies[k].mesh.pool);
    }
    return close_devices(state);
}

static double *forces_for(int kind, const double *displacements)
{
    double *forces = FS_NEW(&test_pool, double, bodies[kind].size);
    fs_pieces_multiply(&bodies[kind].stiffness.elements, displacements, forces);
    return forces;
}

static double *sample_field(int kind, vector_field field)
{
    const fs_mesh *mesh = &bodies[kind].mesh;
    double *values = FS_NEW(&test_pool, double, bodies[kind].size);
    for (size_t i = 0; i < bodies[kind].size; i++)
        values[i] = fs_component(field(mesh->positions[i / 3]), (int)(i % 3));
    return values;
}

static fs_vector3 rigid_motion(fs_vector3 x)
{
    return fs_add((fs_vector3){1, -2, 0.5}, fs_cross((fs_vector3){0.3, 0.7, -0.4}, x));
}

// A strain of 1 along x, and an engineering shear of 2.
static fs_vector3 stretch_and_shear(fs_vector3 x)
{
    return (fs_vector3){x.x, 2 * x.z, 0};
}

static void rigid_motion_gives_no_force(void **state)
{
    (void)state;
    for (int k = 0; k < KINDS; k++) {
        const double *forces = forces_for(k, sample_field(k, rigid_motion));
        for (size_t i = 0; i < bodies[k].size; i++)
            assert_near(forces[i], 0, 1e-12);
    }
}

static void uniform_strain_stores_the_energy_of_hookes_law(void **state)
{
    (void)state;
    const double density = fs_lame_lambda(&MATERIAL) / 2 + 3 * fs_lame_mu(&MATERIAL);
    for (int k = 0; k < KINDS; k++) {
        const double *u = sample_field(k, stretch_and_shear);
        const double energy =
            plain_dot(bodies[k].size, u, forces_for(k, u)) / 2 / bodies[k].stiffness.scale;
        assert_near(energy / (density * bodies[k].model.volume), 1, k == CURVED ? 1e-6 : 1e-12);
    }
}

static void the_assembled_matrix_and_its_diagonal_equal_the_operator(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int k = 0; k < KINDS; k++) {
        fs_block_matrix matrix;
        double *diagonal = FS_NEW(&test_pool, double[3], bodies[k].size);
        assert_ok(fs_assemble(&test_pool, &bodies[k].stiffness, NULL, &matrix, &test_error));
        assert_ok(fs_stiffness_diagonal(&bodies[k].stiffness, diagonal, &test_error));
        const double *u = random_numbers(&seed, bodies[k].size);
        assert_all_near(bodies[k].size, multiply_blocks(&matrix, u), forces_for(k, u), 1e-13);
        assert_all_near(3 * bodies[k].size, diagonal, fs_block_matrix_diagonal(&test_pool, &matrix),
                        1e-13);
    }
}

// A large translation is exact in float here, and must cost the forces no digits.
static void the_operator_in_float_equals_that_in_double(void **state)
{
    uint64_t seed = 3;
    for (int k = 0; k < KINDS; k++) {
        fs_matrix *matrix = FS_NEW(&test_pool, fs_matrix, 1);
        assert_ok(
            fs_matrix_from_pieces(&test_pool, &bodies[k].stiffness.elements, matrix, &test_error));
        double *u = random_numbers(&seed, bodies[k].size);
        for (size_t i = 0; i < bodies[k].size; i++)
            u[i] = (float)(u[i] + 10000);
        fs_vector *x = new_vector(matrix->rows, 3, 1), *y = new_vector(matrix->rows, 3, 1);
        write_values(*state, &x->values, u);
        FS_ASSIGN(*state, y, fs_product(1, matrix, x));
        const double *expected = forces_for(k, u);
        const float *forces = read_values(*state, &y->values);
        for (size_t i = 0; i < bodies[k].size; i++)
            assert_near(forces[i], expected[i], 1e-4);
    }
}

static double *interpolate(const fs_corner_level *level, const double *at_corners)
{
    double *values = FS_NEW(&test_pool, double[3], level->interpolation.pattern.count);
    add_product(sparse_test_matrix(level->interpolation, 3, 0), at_corners, values);
    return values;
}

static void the_corner_matrix_is_the_galerkin_product(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (int k = QUADRATIC; k < KINDS; k++) {
        fs_corner_level level;
        fs_block_matrix restriction;
        assert_ok(fs_corner_level_create(&test_pool, &bodies[k].stiffness, &level, &test_error));
        assert_ok(
            fs_block_matrix_transpose(&test_pool, &level.interpolation, &restriction, &test_error));
        const size_t size = 3 * (size_t)bodies[k].mesh.corner_count;
        const double *u = random_numbers(&seed, size);
        double *expected = FS_NEW(&test_pool, double, size);
        add_product(sparse_test_matrix(restriction, 3, 0), forces_for(k, interpolate(&level, u)),
                    expected);
        assert_all_near(size, multiply_blocks(&level.matrix, u), expected, 1e-12);
    }
}

static void the_corner_level_reproduces_rigid_motions(void **state)
{
    (void)state;
    for (int k = 0; k < KINDS; k++) {
        fs_corner_level level;
        assert_ok(fs_corner_level_create(&test_pool, &bodies[k].stiffness, &level, &test_error));
        const double *motion = sample_field(k, rigid_motion);
        if (k != LINEAR)
            assert_all_near(bodies[k].size, interpolate(&level, motion), motion, 1e-6);

        const size_t size = 3 * (size_t)bodies[k].mesh.corner_count;
        for (int m = 0; m < FS_RIGID_MODES; m++) {
            const double *mode = level.rigid_modes + m * size;
            assert_near(plain_dot(size, mode, multiply_blocks(&level.matrix, mode)) /
                            plain_dot(size, mode, mode),
                        0, 1e-10);
        }
    }
}

// With springs, a held corner, and a held mid-edge node whose ends are free.
static void the_shares_of_any_number_of_ranks_sum_to_the_whole(void **state)
{
    (void)state;
    uint64_t seed = 5;
    fs_model whole = bodies[CURVED].model;
    fs_held_node held[] = {{3, 3, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
                           {whole.mesh->node_count - 1, 1, {{0.6, 0.8, 0}}}};
    whole.held = held;
    whole.held_count = 2;
    assert_ok(fs_block_matrix_identity(&test_pool, whole.mesh->node_count, 3, &whole.springs,
                                       &test_error));
    const double *u = random_numbers(&seed, bodies[CURVED].size);
    const size_t sizes[] = {bodies[CURVED].size, 3 * (size_t)whole.mesh->corner_count};
    double *expected[2] = {0};
    for (int count = 1; count <= 7; count += 3) {
        double *sums[] = {FS_NEW(&test_pool, double, sizes[0]),
                          FS_NEW(&test_pool, double, sizes[1])};
        for (int number = 0; number < count; number++) {
            fs_model_share share;
            fs_stiffness stiffness;
            fs_block_matrix matrix;
            fs_corner_level level;
            fs_take_share(&whole, (fs_rank){number, count}, &share);
            assert_ok(fs_stiffness_create(&test_pool, &share.model, &stiffness, &test_error));
            assert_ok(fs_assemble_constrained(&test_pool, &stiffness, &matrix, &test_error));
            assert_ok(fs_corner_level_create(&test_pool, &stiffness, &level, &test_error));
            fs_block_matrix_accumulate(&matrix, 1, u, sums[0]);
            fs_block_matrix_accumulate(&level.matrix, 1, u, sums[1]);
        }
        for (int k = 0; k < 2; k++)
            if (count == 1)
                expected[k] = sums[k];
            else
                assert_all_near(sizes[k], sums[k], expected[k], 1e-12);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_HOST(rigid_motion_gives_no_force),
        ON_HOST(uniform_strain_stores_the_energy_of_hookes_law),
        ON_HOST(the_assembled_matrix_and_its_diagonal_equal_the_operator),
        ON_BOTH_DEVICES(the_operator_in_float_equals_that_in_double),
        ON_HOST(the_corner_matrix_is_the_galerkin_product),
        ON_HOST(the_corner_level_reproduces_rigid_motions),
        ON_HOST(the_shares_of_any_number_of_ranks_sum_to_the_whole),
    };
    return cmocka_run_group_tests(tests, make_bodies, release_bodies);
}
