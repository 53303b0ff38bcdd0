// The stiffness of meshes of tetrahedra, straight and curved, as the library applies it.
#include "solver/fem/term_sets.h"
#include "tests/unit/support/matrices.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/models.h"

static const fs_material MATERIAL = {"steel", .young = 210000, .poisson = 0.3};

enum { LINEAR, QUADRATIC, CURVED, KINDS };

static struct {
    fs_mesh mesh;
    fs_step step;
    fs_terms stiffness;
    fs_term_sets sets;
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
        make_model(&bodies[k].step, &bodies[k].mesh, MATERIAL);
        fs_pool *pool = &bodies[k].step.pool;
        assert_ok(fs_stiffness_terms(pool, &bodies[k].step,
                                     (fs_element_run){0, bodies[k].mesh.element_count},
                                     &bodies[k].stiffness, &test_error));
        assert_ok(fs_lay_out_terms(pool, &bodies[k].stiffness, &bodies[k].sets, &test_error));
        bodies[k].size = 3 * (size_t)bodies[k].mesh.node_count;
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
    fs_elements_multiply(1, bodies[kind].sets.sets, displacements, forces);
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
        assert_near(energy / (density * bodies[k].step.model->volume), 1,
                    k == CURVED ? 1e-6 : 1e-12);
    }
}

// A large translation is exact in float here, and must cost the forces no digits.
static void the_operator_in_float_equals_that_in_double(void **state)
{
    uint64_t seed = 3;
    for (int k = 0; k < KINDS; k++) {
        fs_matrix *matrix = FS_NEW(&test_pool, fs_matrix, 1);
        assert_ok(fs_matrix_from_elements(&test_pool, 1, bodies[k].sets.sets, matrix, &test_error));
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_HOST(rigid_motion_gives_no_force),
        ON_HOST(uniform_strain_stores_the_energy_of_hookes_law),
        ON_BOTH_DEVICES(the_operator_in_float_equals_that_in_double),
    };
    return cmocka_run_group_tests(tests, make_bodies, release_bodies);
}
