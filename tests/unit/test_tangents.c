// Every type of element with every kind of law, far from rest: the kernels against the finite
// difference of the nodal forces.
#include "solver/fem/tangent_term.h"
#include "solver/fem/term_sets.h"
#include "tests/unit/support/batches.h"

enum { STEEL, GREEN, YIELDING, KINEMATIC, RUBBER, POINTWISE, OGDEN, MATERIAL_COUNT };

static const fs_polyline HARDENING = {2, (const double[]){0, 5}, (const double[]){0.4, 30.4}};
static const fs_law_constants MOONEY = {.c = {{0, 10}, {30}}, .d = {1e-3}},
                              TWO_TERMS = {.mu = {60, 5}, .alpha = {1.3, -2}, .d = {1e-3}};

static fs_material *make_materials(void)
{
    const fs_nonlinear_law laws[MATERIAL_COUNT] = {
        [YIELDING] = {FS_VON_MISES_PLASTICITY, .isotropic = {1, NULL, &HARDENING}},
        [KINEMATIC] = {FS_VON_MISES_PLASTICITY, .kinematic = {1, NULL, &HARDENING}},
        [RUBBER] = {FS_POLYNOMIAL, .constant_count = 1, .constants = &MOONEY},
        [POINTWISE] = {FS_POLYNOMIAL, .constant_count = 1, .constants = &MOONEY},
        [OGDEN] = {FS_OGDEN, .constant_count = 1, .constants = &TWO_TERMS}};
    fs_material *materials = FS_NEW(&test_pool, fs_material, MATERIAL_COUNT);
    for (int m = 0; m < MATERIAL_COUNT; m++) {
        materials[m] = (fs_material){"any", 200, 0.3, .has_pointwise_pressure = m == POINTWISE,
                                     .has_green_strain = m == GREEN};
        if (m < YIELDING)
            continue;
        assert_ok(fs_prepare_law(&test_pool, &laws[m], "any", (fs_location){0}, &materials[m].law,
                                 &test_error));
        fs_set_constants_at_rest(&materials[m]);
    }
    return materials;
}

typedef struct {
    fs_step step;
    fs_deformation deformation;
    size_t size;
    double *displacements;
} body;

// A quarter turn about z, after random displacements of this size.
static body *make_body(int type, int material, bool is_large, double noise)
{
    uint64_t seed = 11;
    body *made = FS_NEW(&test_pool, body, 1);
    const fs_model *model = make_element_batch(&fs_element_types[type], CURVED, make_materials(),
                                               MATERIAL_COUNT, material, 1);
    made->size = 3 * (size_t)model->mesh->node_count;
    made->displacements = random_numbers(&seed, made->size);
    fs_vector3 *u = (fs_vector3 *)made->displacements;
    for (fs_index node = 0; node < model->mesh->node_count; node++) {
        const fs_vector3 x = model->mesh->positions[node], moved = fs_add_scaled(x, noise, u[node]);
        u[node] = fs_subtract(is_large ? (fs_vector3){-moved.y, moved.x, moved.z} : moved, x);
    }
    fs_deformation *deformation = &made->deformation;
    *deformation = (fs_deformation){is_large, u, .shape = model};
    fs_size_deformation(model, deformation);
    deformation->history = FS_NEW(&test_pool, double, deformation->history_width *FS_BATCH);
    deformation->internal = FS_NEW(&test_pool, double, deformation->internal_width *FS_BATCH);
    made->step = (fs_step){.model = model, .load_case.deformation = deformation};
    made->step.base = &made->step;
    return made;
}

static double *forces_beside(body *at, double distance, const double *direction)
{
    double *u = FS_NEW(&test_pool, double, at->size),
           *forces = FS_NEW(&test_pool, double, at->size);
    for (size_t i = 0; i < at->size; i++)
        u[i] = at->displacements[i] + distance * direction[i];
    at->deformation.displacements = (fs_vector3 *)u;
    const fs_trial trial = fs_trial_at(&at->step);
    fs_solid_pass pass = {(fs_vector3 *)forces};
    assert_ok(fs_evaluate_solid(&trial, &pass, &test_error));
    assert_int_equal(pass.unsound, -1);
    at->deformation.displacements = (fs_vector3 *)at->displacements;
    return forces;
}

static double *difference_of_forces(body *at, const double *direction)
{
    const double step = 1e-6, *behind = forces_beside(at, -step, direction);
    double *slope = forces_beside(at, step, direction);
    for (size_t i = 0; i < at->size; i++)
        slope[i] = (slope[i] - behind[i]) / (2 * step);
    return slope;
}

static fs_terms *make_tangent(const body *at)
{
    fs_terms *terms = FS_NEW(&test_pool, fs_terms, 1);
    assert_ok(
        fs_tangent_terms(&test_pool, &at->step, (fs_element_run){0, FS_BATCH}, terms, &test_error));
    return terms;
}

static void assert_diagonal(const body *at, const fs_terms *terms)
{
    const fs_element_term *term = terms->terms;
    const size_t own = at->size / FS_BATCH;
    double *unit = FS_NEW(&test_pool, double, at->size),
           *diagonal = FS_NEW(&test_pool, double, at->size),
           *beside = FS_NEW(&test_pool, double, at->size);
    for (size_t k = 0; k < own; k++) {
        for (size_t i = 0; i < at->size; i++)
            unit[i] = i % own == k;
        const double *column = apply_kernel(terms, term->elements.in_double, unit);
        for (size_t i = k; i < at->size; i += own) {
            diagonal[i] = column[i];
            beside[i] = column[i - i % 3 + (i + 1) % 3];
        }
    }
    assert_all_near(at->size, apply_kernel(terms, term->diagonal, unit), diagonal, 1e-10);
    assert_all_near(at->size, apply_kernel(terms, term->beside_diagonal, unit), beside, 1e-10);
}

static void tangents_are_the_derivatives_of_the_forces(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int k = 0; k < 2 * MATERIAL_COUNT * FS_SOLID_TYPE_COUNT; k++) {
        body *at = make_body(k / 2 / MATERIAL_COUNT, k / 2 % MATERIAL_COUNT, k % 2, 0.006);
        const fs_terms *terms = make_tangent(at);
        const double *x = random_numbers(&seed, at->size), *expected = difference_of_forces(at, x);
        assert_all_near(at->size, apply_kernel(terms, terms->terms->elements.in_double, x),
                        expected, 2e-6);
        assert_all_near(at->size, apply_kernel(terms, NULL, x), expected, 2e-5);
        assert_diagonal(at, terms);
    }
}

static void a_quarter_turn_leaves_no_force(void **state)
{
    (void)state;
    for (int k = 0; k < MATERIAL_COUNT * FS_SOLID_TYPE_COUNT; k++) {
        body *at = make_body(k / MATERIAL_COUNT, k % MATERIAL_COUNT, true, 0);
        const double *forces = forces_beside(at, 0, at->displacements);
        for (size_t i = 0; i < at->size; i++)
            assert_near(forces[i], 0, 1e-10);
    }
}

// Between them, these types have every form of kernel.
static void the_devices_apply_the_same_tangents(void **state)
{
    const int types[] = {FS_TET10, FS_HEX8_INCOMPATIBLE};
    uint64_t seed = 3;
    for (int k = 0; k < 4 * MATERIAL_COUNT; k++) {
        body *at = make_body(types[k / 2 / MATERIAL_COUNT], k / 2 % MATERIAL_COUNT, k % 2, 0.006);
        fs_terms *terms = make_tangent(at);
        fs_term_sets *sets = FS_NEW(&test_pool, fs_term_sets, 1);
        fs_matrix *matrix = FS_NEW(&test_pool, fs_matrix, 1);
        assert_ok(fs_lay_out_terms(&test_pool, terms, sets, &test_error));
        assert_ok(fs_matrix_from_elements(&test_pool, 1, sets->sets, matrix, &test_error));
        const double *u = random_numbers(&seed, at->size);
        fs_vector *x = new_vector(matrix->rows, 3, 1), *y = new_vector(matrix->rows, 3, 1);
        write_values(*state, &x->values, u);
        FS_ASSIGN(*state, y, fs_product(1, matrix, x));
        const float *product = read_values(*state, &y->values);
        double *forces = FS_NEW(&test_pool, double, at->size);
        for (size_t i = 0; i < at->size; i++)
            forces[i] = product[i] / terms->scale;
        assert_all_near(at->size, forces, difference_of_forces(at, u), 2e-5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_HOST(tangents_are_the_derivatives_of_the_forces),
        ON_HOST(a_quarter_turn_leaves_no_force),
        ON_BOTH_DEVICES(the_devices_apply_the_same_tangents),
    };
    return cmocka_run_group_tests(tests, NULL, close_devices);
}
