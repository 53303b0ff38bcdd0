// Every type of element, with every kind of material: the kernels against the formulation, and the
// formulation against theory. The elements of these meshes share no nodes.
#include "solver/fem/element_flux.h"
#include "solver/fem/element_stress.h"
#include "tests/unit/support/batches.h"

#include <lapack.h>
#include <string.h>

enum { MOST = 3 * FS_MAX_NODES_PER_ELEMENT };
enum { STEEL, RUBBER, COMPOSITE, WOUND, MATERIAL_COUNT };

static const fs_orthotropy FIBRES = {{140, 10, 14},
                                     {0.3, 0.25, 0.4},
                                     {5, 6, 3},
                                     {1e-3, 2e-2, 3e-2},
                                     .conductivity = {{7, 2, 1, 0.5, 0.2, 0.1}},
                                     .axes = {{1, 2, 3}, {-2, 1, 1}},
                                     .couplings = {{[3] = 0.01}}};

static fs_material *make_materials(void)
{
    fs_material *materials = FS_NEW(&test_pool, fs_material, MATERIAL_COUNT);
    fs_material_room *room = FS_NEW(&test_pool, fs_material_room, 1);
    fs_orthotropy *wound = FS_NEW(&test_pool, fs_orthotropy, 1);
    fs_vector3 axes[3];
    fs_material_axes(&FIBRES, (fs_vector3){0}, axes);
    fs_turn_anisotropy(&FIBRES, axes, &room->anisotropy);
    room->conductivities = fs_turn_tensor(&FIBRES.conductivity, axes);
    *wound = FIBRES;
    wound->is_cylindrical = true;
    materials[STEEL] = (fs_material){"steel", 200, 0.3, .expansion = 0.01, .conductivity = 3};
    materials[RUBBER] = (fs_material){"rubber", 20, 0.499, .expansion = 0.02, .conductivity = 1};
    materials[COMPOSITE] = materials[WOUND] =
        (fs_material){"fibres", 140, .anisotropy = &room->anisotropy, .conductivity = 7,
                      .conductivities = &room->conductivities};
    materials[WOUND].cylindrical = wound;
    return materials;
}

static fs_model *make_batch(const fs_element_type *type, int shape, int first, int count)
{
    return make_element_batch(type, shape, make_materials(), MATERIAL_COUNT, first, count);
}

static fs_terms make_terms(const fs_model *model, int width)
{
    fs_step *step = FS_NEW(&test_pool, fs_step, 1);
    step->model = model;
    fs_terms terms;
    assert_ok((width == 3 ? fs_stiffness_terms : fs_conduction_terms)(
        &test_pool, step, (fs_element_run){0, FS_BATCH}, &terms, &test_error));
    return terms;
}

static double *residual(const fs_step *step, int width, const double *x)
{
    const size_t size = (size_t)step->model->mesh->nodes_per_element * width;
    double *y = FS_NEW(&test_pool, double, FS_BATCH *size);
    for (int e = 0; e < FS_BATCH; e++)
        if (width == 3)
            fs_element_forces_of(step, (const fs_vector3 *)x, e, (fs_vector3 *)(y + e * size));
        else
            fs_element_heat_flows_of(step->model, x, e, y + e * size);
    return y;
}

// Columns of all elements' matrices at once.
static double **probe(const fs_terms *terms)
{
    const int size = terms->terms->block.type->node_count * terms->width;
    double **columns = FS_NEW(&test_pool, double *, size);
    for (int j = 0; j < size; j++) {
        double unit[FS_BATCH * MOST] = {0};
        for (int e = 0; e < FS_BATCH; e++)
            unit[e * size + j] = 1;
        columns[j] = apply_kernel(terms, terms->terms->elements.in_double, unit);
    }
    return columns;
}

static void check_kernels(const fs_step *step, int width)
{
    uint64_t seed = 1;
    const fs_terms terms = make_terms(step->model, width);
    const fs_element_term *term = terms.terms;
    const int size = step->model->mesh->nodes_per_element * width, count = FS_BATCH * size;
    const double *x = random_numbers(&seed, count), *expected = residual(step, width, x);
    assert_all_near(count, apply_kernel(&terms, term->elements.in_double, x), expected, 1e-11);
    assert_all_near(count, apply_kernel(&terms, NULL, x), expected, 2e-5);
    double **columns = probe(&terms), entries[FS_BATCH * MOST];
    for (int shift = 0; shift < (width == 3 ? 2 : 1); shift++) {
        for (int k = 0; k < count; k++)
            entries[k] = columns[k % size - k % width + (k + shift) % width][k];
        assert_all_near(count,
                        apply_kernel(&terms, shift ? term->beside_diagonal : term->diagonal, x),
                        entries, 1e-11);
    }
}

static void kernels_are_the_derivative_of_the_residual(void **state)
{
    static const int MIXES[][2] = {{STEEL, 1}, {STEEL, 2}, {STEEL, 3}, {STEEL, 4}};
    for (int id = 0; id < FS_SOLID_TYPE_COUNT; id++)
        for (int mix = 0; mix < 4; mix++)
            for (int shape = AFFINE; shape <= CURVED; shape += CURVED) {
                fs_model *model = make_batch(fs_type(id), shape, MIXES[mix][0], MIXES[mix][1]);
                fs_step *step = &(fs_step){.model = model};
                check_kernels(step, 1);
                check_kernels(step, 3);
                model->trusts_slivers = true; // which gives Taylor's form
                if (id == FS_HEX8_INCOMPATIBLE)
                    check_kernels(step, 3);
                release_operands(state);
            }
}

static int count_free_motions(double **columns, int size, int element)
{
    double matrix[MOST * MOST], values[MOST], work[MOST * MOST];
    for (int k = 0; k < size * size; k++)
        matrix[k] = columns[k / size][element * size + k % size];
    lapack_int order = size, room = MOST * MOST, failure = 0;
    LAPACK_dsyev("N", "U", &order, matrix, &order, values, work, &room, &failure);
    int count = 0;
    while (fabs(values[count]) < 1e-12 * values[size - 1])
        count++;
    assert_true(values[count] > 1e-7 * values[size - 1]);
    return count;
}

static void only_rigid_motions_are_free(void **state)
{
    for (int id = 0; id < FS_SOLID_TYPE_COUNT; id++)
        for (int width = 1; width <= 3; width += 2) {
            const fs_terms terms = make_terms(make_batch(fs_type(id), CURVED, STEEL, 4), width);
            double **columns = probe(&terms);
            for (int e = 0; e < 8; e++)
                assert_int_equal(count_free_motions(columns, fs_type(id)->node_count * width, e),
                                 width == 3 ? 6 : 1);
            release_operands(state);
        }
}

static fs_vector3 *linear_field(const fs_mesh *mesh, const fs_vector3 columns[3])
{
    fs_vector3 *u = FS_NEW(&test_pool, fs_vector3, mesh->node_count);
    for (fs_index node = 0; node < mesh->node_count; node++) {
        u[node] = (fs_vector3){3, 4, 5};
        for (int j = 0; j < 3; j++)
            u[node] = fs_add_scaled(u[node], fs_component(mesh->positions[node], j), columns[j]);
    }
    return u;
}

static void rotation_gives_no_force(void **state)
{
    for (int id = 0; id < FS_SOLID_TYPE_COUNT; id++) {
        const fs_model *model = make_batch(fs_type(id), CURVED, STEEL, 4);
        const fs_terms terms = make_terms(model, 3);
        const fs_vector3 *u =
            linear_field(model->mesh, (fs_vector3[]){{0, 3, -2}, {-3, 0, 1}, {2, -1, 0}});
        const double *forces =
            apply_kernel(&terms, terms.terms->elements.in_double, (const double *)u);
        for (int k = 0; k < 3 * model->mesh->node_count; k++)
            assert_true(fabs(forces[k]) < 1e-9);
        release_operands(state);
    }
}

static void a_linear_field_has_its_stress_at_every_node(void **state)
{
    const fs_vector3 gradient[3] = {{1, 2, 3}, {-4, 5, 1}, {2, 0, -7}};
    const fs_strain strain = {{1, 5, -7, -1, 0.5, 2.5}};
    for (int id = 0; id < FS_SOLID_TYPE_COUNT; id++)
        for (int is_deck = 0; is_deck < 2; is_deck++) {
            fs_model *model = make_batch(fs_type(id), CURVED, STEEL, 3);
            fs_step *step = &(fs_step){.model = model};
            model->trusts_slivers = is_deck;
            const fs_vector3 *u = linear_field(model->mesh, gradient);
            for (int e = 0; e < FS_BATCH; e++) {
                const fs_stress exact = fs_stress_from_strain(&model->materials[e % 3], &strain);
                fs_element_stress found, strains;
                fs_element_stress_of(step, u, e, &found);
                fs_element_strain_of(step, u, e, &strains);
                for (int a = 0; a < fs_type(id)->node_count; a++) {
                    assert_all_near(6, found.at_nodes[a].values, exact.values, 1e-10);
                    assert_all_near(6, strains.at_nodes[a].values, strain.values, 1e-10);
                }
            }
            release_operands(state);
        }
}

// The displacement of a temperature g . x in a free body is a ((g . x) x - |x|^2 g / 2).
static void a_linear_temperature_leaves_no_stress(void **state)
{
    const fs_vector3 g = {1, -2, 3};
    for (int id = 0; id < FS_SOLID_TYPE_COUNT; id++) {
        const fs_element_type *type = fs_type(id);
        if (!fs_is_quadratic(type) && id != FS_HEX8_INCOMPATIBLE)
            continue;
        fs_model *model = make_batch(type, AFFINE, STEEL, 2);
        fs_step *step = &(fs_step){.model = model};
        const fs_mesh *mesh = step->model->mesh;
        fs_vector3 *u = FS_NEW(&test_pool, fs_vector3, mesh->node_count);
        double *rises = FS_NEW(&test_pool, double, FS_BATCH * type->gauss.count);
        step->load_case.temperature_rises = rises;
        for (int e = 0; e < 2; e++) {
            for (int node = e * type->node_count; node < (e + 1) * type->node_count; node++) {
                const fs_vector3 x = mesh->positions[node];
                u[node] = fs_scale(step->model->materials[e].expansion,
                                   fs_add_scaled(fs_scale(fs_dot(g, x), x), -fs_dot(x, x) / 2, g));
            }
            for (int q = 0; q < type->gauss.count; q++)
                *rises++ =
                    fs_dot(g, fs_element_position(mesh, e, type->gauss.points[q].basis.values));
            fs_gauss_values values;
            fs_gauss_values_of(step, u, e, &values);
            for (int q = 0; q < values.count; q++)
                assert_true(fs_contract(&values.stresses[q], &values.stresses[q]) < 1e-18);
        }
        release_operands(state);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_HOST(kernels_are_the_derivative_of_the_residual),
        ON_HOST(only_rigid_motions_are_free),
        ON_HOST(rotation_gives_no_force),
        ON_HOST(a_linear_field_has_its_stress_at_every_node),
        ON_HOST(a_linear_temperature_leaves_no_stress),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
