// Recovery from displacements that are given, not solved for.
#include "mesh/element/tetrahedron.h"
#include "solver/results/results.h"
#include "tests/unit/support/meshes.h"
#include "tests/unit/support/models.h"
#include "tests/unit/support/testing.h"

#include <omp.h>

// With these, stress xx equals strain xx.
static const fs_material UNIT_MATERIAL = {"unit", .young = 1, .poisson = 0};
static const box_shape DISTORTED = {{4, 4, 4}, {1, 1, 1}, 0.2, 7};

typedef struct {
    fs_mesh mesh;
    fs_model *model;
    fs_step step;
    fs_state equilibrium;
    fs_results results;
} fixture;

static void impose(fixture *f, vector_field field, double factor)
{
    fs_vector3 *displacements = FS_NEW(&f->step.pool, fs_vector3, f->mesh.node_count);
    for (fs_index node = 0; node < f->mesh.node_count; node++)
        displacements[node] = fs_scale(factor, field(f->mesh.positions[node]));
    f->equilibrium.displacements = displacements;
}

static void recover(fixture *f)
{
    assert_ok(
        fs_recover_results(&f->step.pool, &f->step, &f->equilibrium, &f->results, &test_error));
}

static void release(fixture *f)
{
    fs_pool_release(&f->step.pool);
    fs_pool_release(&f->mesh.pool);
}

static void begin(fixture *f, box_shape shape, int order)
{
    *f = (fixture){0};
    make_box(&f->mesh, shape, order);
    f->model = make_model(&f->step, &f->mesh, UNIT_MATERIAL);
}

static fs_vector3 stretch(fs_vector3 p)
{
    return (fs_vector3){p.x, 0, 0};
}

// Pure bending: stress xx = y and no other.
static fs_vector3 bending(fs_vector3 p)
{
    return (fs_vector3){p.x * p.y, -p.x * p.x / 2, 0};
}

static fs_vector3 wave(fs_vector3 p)
{
    return (fs_vector3){sin(2 * p.x + p.y), cos(p.z - p.x), p.x * p.y * p.z};
}

static fs_vector3 rigid_motion(fs_vector3 p)
{
    return fs_add((fs_vector3){0.1, 0.2, 0.3}, fs_cross((fs_vector3){0.3, -0.7, 0.1}, p));
}

static void linear_stress_is_recovered_exactly(void **state)
{
    (void)state;
    fixture f;
    begin(&f, DISTORTED, 2);
    const fs_vector3 position = {0.31, 0.47, 0.83};
    fs_probe probe = {"probe", position, fs_mesh_locate(&f.mesh, position)};
    f.model->probes = &probe;
    f.model->probe_count = 1;
    impose(&f, bending, 1);
    recover(&f);
    for (fs_index node = 0; node < f.mesh.node_count; node++)
        for (int i = 0; i < FS_STRESS_COMPONENTS; i++)
            assert_near(f.results.stresses[node].values[i], i ? 0 : f.mesh.positions[node].y,
                        1e-13);
    assert_near(f.results.mesh_error, 0, 1e-13);
    assert_near(f.results.probes[0].von_mises, position.y, 1e-12);
    assert_near(f.results.probes[0].displacement.y, bending(position).y, 1e-12);
    release(&f);
}

static void results_scale_with_any_magnitude(void **state)
{
    (void)state;
    fixture f;
    begin(&f, DISTORTED, 2);
    impose(&f, wave, 1);
    recover(&f);
    const fs_results plain = f.results;
    for (int exponent = -700; exponent <= 700; exponent += 1400) {
        const double factor = ldexp(1, exponent);
        impose(&f, wave, factor);
        recover(&f);
        assert_near(f.results.mesh_error / plain.mesh_error, 1, 1e-12);
        assert_near(f.results.max_von_mises.value / factor, plain.max_von_mises.value, 1e-12);
        assert_near(f.results.max_displacement.value / factor, plain.max_displacement.value, 1e-12);
    }
    double squares = 0;
    for (fs_index element = 0; element < f.mesh.element_count; element++)
        squares += plain.element_errors[element] * plain.element_errors[element];
    assert_near(sqrt(squares) / plain.mesh_error, 1, 1e-12);
    release(&f);
}

static void no_strain_gives_no_error(void **state)
{
    (void)state;
    for (int factor = 0; factor <= 1; factor++) {
        fixture f;
        begin(&f, DISTORTED, 2);
        impose(&f, rigid_motion, factor);
        recover(&f);
        assert_true(f.results.mesh_error == 0);
        for (fs_index element = 0; element < f.mesh.element_count; element++)
            assert_true(f.results.element_errors[element] == 0);
        release(&f);
    }
}

static void equal_peaks_go_to_the_lowest_id(void **state)
{
    (void)state;
    fixture f;
    begin(&f, DISTORTED, 2);
    impose(&f, stretch, 1);
    recover(&f);
    assert_int_equal(f.mesh.node_ids[f.results.max_displacement.node], DISTORTED.cells[0] + 1);
    release(&f);
}

static void a_peak_is_flagged_one_element_from_a_singularity(void **state)
{
    (void)state;
    fixture f;
    begin(&f, (box_shape){{4, 4, 4}, {1, 1, 1}, 0, 0}, 2);
    impose(&f, bending, 1);
    for (int layer = 2; layer <= 3; layer++) {
        for (fs_index node = 0; node < f.mesh.node_count; node++)
            f.step.singularities[node] = f.mesh.positions[node].y == layer / 4.0 ? FS_AT_CLAMP : 0;
        recover(&f);
        assert_int_equal(f.results.max_von_mises.singularity, layer == 3 ? FS_AT_CLAMP : FS_SMOOTH);
    }
    release(&f);
}

static void scatter_materials(fixture *f)
{
    static fs_material materials[] = {{"a", 1, 0, 0}, {"b", 2, 0, 0}, {"c", 5, 0, 0}};
    f->model->materials = materials;
    f->model->material_count = 3;
    uint64_t seed = 3;
    for (fs_index element = 0; element < f->mesh.element_count; element++)
        f->step.model->element_materials[element] = (uint16_t)(3 * random_uniform(&seed));
}

static void materials_keep_their_own_stress(void **state)
{
    (void)state;
    for (int order = 1; order <= 2; order++) {
        fixture f;
        begin(&f, DISTORTED, order);
        scatter_materials(&f);
        impose(&f, stretch, 1);
        recover(&f);
        const fs_stress_points *points = &f.results.points;
        for (fs_index k = 0; k < f.mesh.element_count * f.mesh.nodes_per_element; k++) {
            const fs_index point = points->element_points[k], extra = point - f.mesh.node_count;
            const int material = f.step.model->element_materials[k / f.mesh.nodes_per_element];
            assert_int_equal(extra < 0 ? point : points->extra_nodes[extra],
                             f.mesh.element_nodes[k]);
            assert_near(f.results.von_mises[point], f.model->materials[material].young, 1e-13);
        }
        assert_near(f.results.mesh_error, 0, 1e-13);
        release(&f);
    }
}

static void threads_change_no_bit(void **state)
{
    (void)state;
    fixture f;
    begin(&f, (box_shape){{9, 8, 7}, {1, 1, 1}, 0.2, 1}, 2);
    scatter_materials(&f);
    impose(&f, wave, 1);
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    recover(&f);
    const fs_results alone = f.results;
    omp_set_num_threads(5);
    recover(&f);
    omp_set_num_threads(threads);
    assert_memory_equal(alone.stresses, f.results.stresses, alone.points.count * sizeof(fs_stress));
    assert_memory_equal(alone.element_errors, f.results.element_errors,
                        f.mesh.element_count * sizeof(double));
    release(&f);
}

// Adds to a unit stretch the kind of error that any solution has: 0.1% of an element's elongation.
static void recover_noisy_stretch(fixture *f, double element_size)
{
    impose(f, stretch, 1);
    uint64_t seed = 11;
    for (fs_index node = 0; node < f->mesh.node_count; node++)
        f->equilibrium.displacements[node].x += 1e-3 * element_size * (random_uniform(&seed) - 0.5);
    recover(f);
}

static void a_folded_element_puts_no_false_peak(void **state)
{
    (void)state;
    // Sliding a mid-edge node past the quarter point folds its element at the corner, and at this
    // share of the edge the Jacobian vanishes at a Gauss point.
    const double limit = 1 / (4 * (FS_GAUSS_NEAR - FS_GAUSS_FAR));
    const double slides[] = {0.26, 0.9 * limit, 0.9999 * limit};
    for (size_t i = 0; i < sizeof slides / sizeof *slides; i++) {
        fixture f;
        begin(&f, (box_shape){{1, 1, 1}, {1, 1, 1}, 0, 0}, 2);
        const fs_index *ends = f.mesh.edge_ends[0];
        fs_vector3 *middle = &f.mesh.positions[f.mesh.corner_count];
        *middle = fs_add_scaled(*middle, slides[i],
                                fs_subtract(f.mesh.positions[ends[0]], f.mesh.positions[ends[1]]));
        for (fs_index element = 0; element < f.mesh.element_count; element++)
            f.mesh.curved[element] = true;
        recover_noisy_stretch(&f, 1);
        assert_near(f.results.max_von_mises.value, 1, 0.02);
        release(&f);
    }
}

// A flat element on the top of a cube of six, with a surface edge that belongs to it alone.
static void a_sliver_puts_no_false_peak(void **state)
{
    (void)state;
    fixture f = {0};
    make_raw_box(&f.mesh, (box_shape){{1, 1, 1}, {1, 1, 1}, 0, 0});
    fs_index *nodes = FS_NEW(&f.mesh.pool, fs_index, 7 * 4);
    for (int k = 0; k < 7 * 4; k++)
        nodes[k] = k < 6 * 4 ? f.mesh.element_nodes[k] : 4 + k % 4;
    f.mesh.element_nodes = nodes;
    f.mesh.element_ids = FS_NEW(&f.mesh.pool, int64_t, 7);
    for (int element = 0; element < 7; element++)
        f.mesh.element_ids[element] = element + 1;
    f.mesh.element_count = 7;
    f.mesh.positions[5].z += 1e-5;
    prepare_mesh(&f.mesh, 2);
    make_model(&f.step, &f.mesh, UNIT_MATERIAL);
    recover_noisy_stretch(&f, 1);
    assert_near(f.results.max_von_mises.value, 1, 0.02);
    release(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_stress_is_recovered_exactly),
        cmocka_unit_test(results_scale_with_any_magnitude),
        cmocka_unit_test(no_strain_gives_no_error),
        cmocka_unit_test(equal_peaks_go_to_the_lowest_id),
        cmocka_unit_test(a_peak_is_flagged_one_element_from_a_singularity),
        cmocka_unit_test(materials_keep_their_own_stress),
        cmocka_unit_test(threads_change_no_bit),
        cmocka_unit_test(a_folded_element_puts_no_false_peak),
        cmocka_unit_test(a_sliver_puts_no_false_peak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
